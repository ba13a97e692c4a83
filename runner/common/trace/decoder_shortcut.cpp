// Nearly every call returns before the next one starts, lies within one chunk, and has only numbers, blobs and short
// arrays under signatures that are known. The shortcut decodes those with its position in a register and one check of
// bounds for each value. It keeps nothing until the call is whole, and leaves all else, errors too, to the decoder.
#include <algorithm>
#include <cstring>

#include "trace/decoder.hpp"
#include "trace/grammar.hpp"

namespace retrace {

class TraceReader::Decoder::Shortcut {
 public:
  Shortcut(Decoder& decoder, std::string_view bytes)
      : decoder_(decoder), next_(bytes.data()), last_start_(bytes.data() + bytes.size() - kLongestStretch) {}

  /// No more bytes than this are read between two checks of has_room().
  static constexpr std::size_t kLongestStretch = 64;

  const char* position() const { return next_; }

  [[gnu::always_inline]] bool read_call(Call& call) {
    if (byte() != grammar::kEnterTag) return false;
    call.thread = varint();
    const std::uint32_t function = look_up(decoder_.function_ids_);
    if (function == 0) return false;
    call.number = decoder_.next_number_;
    call.fake = false;
    call.signature = decoder_.functions_[function - 1].get();
    call.arguments = {decoder_.plain_values_.data(), call.signature->parameters.size()};
    call.result = {};
    values_used_ = call.arguments.size();

    // Arguments mostly come in order, and then none needs clearing first.
    std::size_t given = 0;
    for (; given < call.arguments.size() && has_room() && skip(grammar::kArgumentTag, given); ++given)
      if (!read_value(decoder_.plain_values_[given])) return false;
    for (; given < call.arguments.size(); ++given) decoder_.plain_values_[given] = {};
    return read_details(call) && byte() == grammar::kLeaveTag && varint() == call.number && read_details(call);
  }

 private:
  bool has_room() const { return next_ <= last_start_; }
  std::uint8_t byte() { return static_cast<std::uint8_t>(*next_++); }

  bool skip(std::uint8_t first, std::size_t second) {
    if (next_[0] != static_cast<char>(first) || next_[1] != static_cast<char>(second)) return false;
    next_ += 2;
    return true;
  }

  [[gnu::always_inline]] std::uint64_t varint() {
    return read_varint([this] { return byte(); });
  }

  template <class Number>
  Number number() {
    Number value;
    std::memcpy(&value, next_, sizeof value);
    next_ += sizeof value;
    return value;
  }

  [[gnu::always_inline]] std::uint32_t look_up(const IdTable& table) {
    const std::uint64_t id = varint();
    return id < table.size() ? table[id] : 0;
  }

  [[gnu::always_inline]] bool read_details(Call& call) {
    while (has_room()) {
      const std::uint8_t detail = byte();
      if (detail == grammar::kEndTag) [[likely]]
        return true;
      if (detail == grammar::kFlagsTag) {
        call.fake |= (varint() & 1) != 0;
        continue;
      }
      Value* value = &call.result;
      if (detail != grammar::kResultTag) {
        const std::uint64_t index = varint();
        if (detail != grammar::kArgumentTag || index >= call.arguments.size()) return false;
        value = &decoder_.plain_values_[index];
      }
      if (!read_value(*value)) return false;
    }
    return false;
  }

  [[gnu::always_inline]] bool read_value(Value& value) {
    const std::uint8_t type = byte();
    if (type != grammar::kArrayTag) return read_single(value, type);
    const std::uint64_t count = varint();
    if (count > decoder_.plain_values_.size() - values_used_) return false;
    Value* const items = decoder_.plain_values_.data() + values_used_;
    values_used_ += count;
    value.kind = Value::Kind::array;
    value.size = count;
    value.first = items;
    for (std::size_t i = read_floats(items, count); i < count; ++i)
      if (!has_room() || !read_single(items[i], byte())) return false;
    return true;
  }

  /// Most arrays are vectors and matrices. Tells how many of the items it has read.
  [[gnu::always_inline]] std::size_t read_floats(Value* items, std::size_t count) {
    if (last_start_ - next_ < static_cast<std::ptrdiff_t>(count * (1 + sizeof(float)))) return 0;
    std::size_t done = 0;
    for (; done < count && *next_ == grammar::kFloatTag; ++done) {
      ++next_;
      grammar::set_real(items[done], number<float>());
    }
    return done;
  }

  [[gnu::always_inline]] bool read_single(Value& value, std::uint8_t type) {
    using namespace grammar;
    using enum Value::Kind;
    if (type == kFloatTag) {
      set_real(value, number<float>());
    } else if (type == kPositiveTag) {
      set_scalar(value, unsigned_integer, varint());
    } else if (type == kEnumerationTag) {
      const std::uint32_t known = look_up(decoder_.enumeration_ids_);
      if (known == 0 || byte() != kPositiveTag) return false;
      set_scalar(value, enumeration, varint(), known - 1);
    } else if (type <= kTrueTag) {
      set_scalar(value, type == kNullTag ? null : boolean, type == kTrueTag);
    } else if (type == kPointerTag) {
      set_scalar(value, pointer, varint());
    } else if (type == kNegativeTag) {
      set_scalar(value, signed_integer, 0 - varint());
    } else if (type == kDoubleTag) {
      set_real(value, number<double>());
    } else if (type == kBitmaskTag) {
      const std::uint32_t known = look_up(decoder_.bitmask_ids_);
      if (known == 0) return false;
      set_scalar(value, bitmask, varint(), known - 1);
    } else {
      return type == kBlobTag && read_blob(value);
    }
    return true;
  }

  [[gnu::always_inline]] bool read_blob(Value& value) {
    const std::uint64_t size = varint();
    if (!has_room() || size > static_cast<std::size_t>(last_start_ - next_)) return false;
    value.kind = Value::Kind::blob;
    value.size = size;
    value.data = next_;
    next_ += size;
    return true;
  }

  Decoder& decoder_;
  const char* next_;
  const char* last_start_;
  std::size_t values_used_ = 0;
};

const Call* TraceReader::Decoder::next() {
  const std::string_view bytes = bytes_.at_hand();
  if (bytes.size() < Shortcut::kLongestStretch || version_ < 4) [[unlikely]]
    return read_any_call();
  Shortcut shortcut(*this, bytes);
  if (!shortcut.read_call(plain_call_)) [[unlikely]]
    return read_any_call();
  bytes_.borrow(shortcut.position() - bytes.data());
  ++next_number_;
  return &plain_call_;
}

}  // namespace retrace
