#include "trace/decoder.hpp"

#include <algorithm>
#include <utility>

#include "trace/grammar.hpp"

namespace retrace {
namespace {

using namespace grammar;

constexpr int kLatestTraceVersion = 6;
constexpr std::uint64_t kUsualSymbols = 8192;  // GLenum has about 3,500 names.

void append_utf8(std::string& text, std::uint64_t code) {
  if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) code = 0xfffd;
  const int followers = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  constexpr std::array<unsigned, 4> kLead = {0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kLead[followers] | code >> 6 * followers);
  for (int i = followers - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

}  // namespace

TraceReader::Decoder::Decoder(const fs::path& path) : path_(path), bytes_(path, [this] { copy_borrowed_blobs(); }) {
  try {
    read_header();
  } catch (const ByteStream::End&) {
    fail_at({path_}, "not an apitrace file, or one that is cut within its header");
  }
}

void TraceReader::Decoder::read_header() {
  const std::uint64_t version = bytes_.varint();
  if (version < 1 || version > kLatestTraceVersion)
    fail_at({path_}, "not an apitrace file of format version 1 to {}: it claims version {}", kLatestTraceVersion,
            version);
  version_ = static_cast<int>(version);
  semantic_version_ = version_ < 6 ? version : bytes_.varint();
  if (version_ < 6) return;
  for (std::string_view name = read_name(); !name.empty(); name = read_name())
    properties_[std::string(name)] = read_name();
}

inline std::uint32_t& TraceReader::Decoder::read_id(IdTable& table) {
  const std::uint64_t id = bytes_.varint();
  if (id >= table.size()) [[unlikely]]
    table.resize(within(id, trace_limits::kSignatureId, "a signature's id") + 1);
  return table[id];
}

inline std::uint64_t TraceReader::Decoder::read_integer() {
  const std::uint8_t type = bytes_.byte();
  if (type != kPositiveTag && type != kNegativeTag) [[unlikely]]
    fail_as_unknown("type of integer", type);
  const std::uint64_t magnitude = bytes_.varint();
  return type == kPositiveTag ? magnitude : 0 - magnitude;
}

inline void TraceReader::Decoder::read_value(Value& value, std::size_t depth) {
  const std::uint8_t type = bytes_.byte();
  if (type == kFloatTag) return set_real(value, bytes_.number<float>());
  if (type == kPositiveTag) return set_scalar(value, Value::Kind::unsigned_integer, bytes_.varint());
  if (type != kEnumerationTag) return read_rare_value(value, type, depth);
  std::uint32_t& known = read_id(enumeration_ids_);
  if (known == 0) [[unlikely]]
    known = define_symbols(Value::Kind::enumeration);
  // Before version 3, each name had a signature of its own.
  const std::uint64_t bits = version_ >= 3 ? read_integer() : symbols_[known - 1].front().value;
  set_scalar(value, Value::Kind::enumeration, bits, known - 1);
}

inline void TraceReader::Decoder::read_details() {
  OpenCall& open = *current_;
  for (std::uint8_t detail = bytes_.byte(); detail != kEndTag; detail = bytes_.byte()) {
    if (detail == kArgumentTag) [[likely]] {
      const std::uint64_t index = bytes_.varint();
      if (const std::size_t count = open.call.arguments.size(); index >= count) [[unlikely]] {
        within(index, trace_limits::kArguments - 1, "an argument's index");
        std::fill(open.arguments.begin() + count, open.arguments.begin() + index + 1, Value{});
        open.call.arguments = {open.arguments.data(), index + 1};
      }
      read_value(open.arguments[index], 0);
    } else if (detail == kResultTag) {
      read_value(open.call.result, 0);
      open.call.has_result = true;
    } else if (detail == kFlagsTag) {
      open.call.fake |= (bytes_.varint() & 1) != 0;
    } else if (detail == kThreadTag) {
      open.call.thread = bytes_.varint();
    } else if (detail == kBacktraceTag) {
      skip_backtrace();
    } else {
      fail_as_unknown("detail of a call", detail);
    }
  }
}

inline void TraceReader::Decoder::enter() {
  const std::uint32_t thread = version_ >= 4 ? bytes_.varint() : 0;
  std::uint32_t& known = read_id(function_ids_);
  if (known == 0) [[unlikely]]
    known = define_function();
  if (spare_.empty()) [[unlikely]] {
    within(calls_.size() + 1, trace_limits::kPendingCalls, "the number of calls that have not returned");
    spare_.push_back(&calls_.emplace_back());
  }
  OpenCall& open = *spare_.back();
  spare_.pop_back();
  current_ = &open;

  const Signature& signature = *functions_[known - 1];
  const std::size_t count = signature.parameters.size();
  for (std::size_t i = 0; i < count; ++i) open.arguments[i] = {};
  open.call = {
      .number = next_number_++, .thread = thread, .signature = &signature, .arguments = {open.arguments.data(), count}};
  read_details();
  pending_.push_back(std::exchange(current_, nullptr));
}

inline const Call* TraceReader::Decoder::leave() {
  const CallNumber number = bytes_.varint();
  auto found = pending_.rbegin();
  while (found != pending_.rend() && (*found)->call.number != number) ++found;
  if (found == pending_.rend()) [[unlikely]]
    fail_as_unknown("return from call", number);
  current_ = *found;
  read_details();
  *found = pending_.back();
  pending_.pop_back();
  returned_ = std::exchange(current_, nullptr);
  return &returned_->call;
}

inline const Call* TraceReader::Decoder::read_events() {
  while (!bytes_.at_end()) {
    const std::uint8_t event = bytes_.byte();
    if (event == kLeaveTag) return leave();
    if (event != kEnterTag) [[unlikely]]
      fail_as_unknown("event", event);
    enter();
  }
  return end(false);
}

const Call* TraceReader::Decoder::end(bool in_mid_event) {
  ended_ = true;
  cut_ = in_mid_event || bytes_.was_cut() || !pending_.empty();
  current_ = nullptr;
  std::ranges::sort(pending_, std::greater(), [](const OpenCall* open) { return open->call.number; });
  return next_unreturned();
}

const Call* TraceReader::Decoder::next_unreturned() {
  if (pending_.empty()) return nullptr;
  returned_ = pending_.back();
  pending_.pop_back();
  returned_->call.unfinished = true;
  return &returned_->call;
}

const Call* TraceReader::Decoder::next() {
  if (OpenCall* const done = std::exchange(returned_, nullptr)) [[likely]] {
    done->memory.reset();
    done->borrowed.clear();
    spare_.push_back(done);
  }
  if (ended_) [[unlikely]]
    return next_unreturned();
  try {
    return read_events();
  } catch (const ByteStream::End&) {
    return end(true);
  } catch (const std::bad_alloc&) {
    fail_at(place(), "there is not enough memory for the values of this call");
  }
}

void TraceReader::Decoder::read_rare_value(Value& value, std::uint8_t type, std::size_t depth) {
  using enum Value::Kind;
  switch (type) {
    case kNullTag:
      return set_scalar(value, null, 0);
    case kFalseTag:
    case kTrueTag:
      return set_scalar(value, boolean, type == kTrueTag);
    case kNegativeTag:
      return set_scalar(value, signed_integer, 0 - bytes_.varint());
    case kPointerTag:
      return set_scalar(value, pointer, bytes_.varint());
    case kDoubleTag:
      return set_real(value, bytes_.number<double>());
    case kWideStringTag:
      return read_wide_string(value);
    case kStringTag:
      return read_bytes(value, string, within(bytes_.varint(), trace_limits::kStringBytes, "a string's size"));
    case kBlobTag:
      return read_bytes(value, blob, within(bytes_.varint(), trace_limits::kBlobBytes, "a blob's size"));
    case kArrayTag:
      return read_items(value, array, within(bytes_.varint(), trace_limits::kArrayItems, "an array's length"), depth);
    case kBitmaskTag: {
      std::uint32_t& known = read_id(bitmask_ids_);
      if (known == 0) known = define_symbols(bitmask);
      return set_scalar(value, bitmask, bytes_.varint(), known - 1);
    }
    case kStructureTag: {
      std::uint32_t& known = read_id(structure_ids_);
      if (known == 0) known = define_structure();
      value.layout = known - 1;
      return read_items(value, structure, structures_[value.layout].size() - 1, depth);
    }
    case kTwoFormsTag:
      within(depth + 1, trace_limits::kNesting, "the nesting of values");
      for (int form = 0; form < 2; ++form) read_value(value, depth + 1);
      return;
    default:
      fail_as_unknown("type of value", type);
  }
}

void TraceReader::Decoder::read_items(Value& value, Value::Kind kind, std::size_t count, std::size_t depth) {
  within(depth + 1, trace_limits::kNesting, "the nesting of values");
  auto* const items = reinterpret_cast<Value*>(allocate(count * sizeof(Value)));
  for (std::size_t i = 0; i < count; ++i) read_value(*std::construct_at(items + i), depth + 1);
  value.kind = kind;
  value.size = count;
  value.first = items;
}

void TraceReader::Decoder::read_bytes(Value& value, Value::Kind kind, std::size_t size) {
  const char* data = kind == Value::Kind::blob ? bytes_.borrow(size) : nullptr;
  if (data != nullptr) {
    current_->borrowed.push_back(&value);
  } else {
    char* const copy = allocate(size + 1);
    bytes_.read(copy, size);
    copy[size] = '\0';
    data = copy;
  }
  value.kind = kind;
  value.size = size;
  value.data = data;
}

void TraceReader::Decoder::read_wide_string(Value& value) {
  std::string text;
  std::uint64_t high = 0;  // Windows records UTF-16, so a letter may come as two surrogates.
  for (auto left = within(bytes_.varint(), trace_limits::kArrayItems, "a wide string's length"); left > 0; --left) {
    const std::uint64_t unit = bytes_.varint();
    if (high != 0 && unit >> 10 == 0x37) {
      append_utf8(text, 0x10000 + ((std::exchange(high, 0) & 0x3ff) << 10 | (unit & 0x3ff)));
      continue;
    }
    if (high != 0) append_utf8(text, high);
    high = unit >> 10 == 0x36 && left > 1 ? unit : 0;
    if (high == 0) append_utf8(text, unit);
  }
  char* const copy = allocate(text.size() + 1);
  std::copy_n(text.c_str(), text.size() + 1, copy);
  value.kind = Value::Kind::string;
  value.size = text.size();
  value.data = copy;
}

void TraceReader::Decoder::skip_backtrace() {
  for (auto left = within(bytes_.varint(), trace_limits::kArrayItems, "a backtrace's length"); left > 0; --left) {
    if (std::exchange(read_id(frame_ids_), 1) != 0) continue;
    for (std::uint8_t detail = bytes_.byte(); detail != kFrameEndTag; detail = bytes_.byte()) {
      if (detail > kOffsetTag) fail_as_unknown("detail of a backtrace", detail);
      const std::uint64_t number = bytes_.varint();
      if (detail >= kLineTag) continue;
      for (auto size = within(number, trace_limits::kStringBytes, "a string's size"); size > 0; --size) bytes_.byte();
    }
  }
}

std::uint32_t TraceReader::Decoder::define_function() {
  auto signature = std::make_unique<Signature>();
  signature->index = functions_.size();
  signature->name = read_name();
  signature->parameters.resize(within(bytes_.varint(), trace_limits::kArguments, "the number of parameters"));
  for (std::string& parameter : signature->parameters) parameter = read_name();
  functions_.push_back(std::move(signature));
  return functions_.size();
}

std::uint32_t TraceReader::Decoder::define_symbols(Value::Kind kind) {
  const bool flags = kind == Value::Kind::bitmask;
  const std::uint64_t count = flags || version_ >= 3 ? bytes_.varint() : 1;
  Symbols& symbols = symbols_.emplace_back();
  symbols.reserve(std::min(count, kUsualSymbols));
  for (auto left = within(count, trace_limits::kSignatureId, "the number of names"); left > 0; --left) {
    const std::string_view name = read_name();
    symbols.push_back({name, flags ? bytes_.varint() : read_integer()});
  }
  return symbols_.size();
}

std::uint32_t TraceReader::Decoder::define_structure() {
  within(structures_.size() + 1, trace_limits::kStructures, "the number of structures");
  std::vector<std::string_view>& names = structures_.emplace_back(1, read_name());
  for (auto left = within(bytes_.varint(), trace_limits::kSignatureId, "the number of members"); left > 0; --left)
    names.push_back(read_name());
  return structures_.size();
}

std::string_view TraceReader::Decoder::read_name() {
  constexpr std::size_t kOverhead = 32;  // So that a flood of empty names counts too.
  const std::size_t size = within(bytes_.varint(), trace_limits::kSignatureBytes, "a name's size");
  name_bytes_ = within(name_bytes_ + size + kOverhead, trace_limits::kSignatureBytes, "the size of all names");
  if (size == 0) return {};
  char* const name = names_.allocate(size);
  bytes_.read(name, size);
  return {name, size};
}

char* TraceReader::Decoder::allocate(std::size_t bytes) {
  if (!current_->memory.has_room(bytes)) [[unlikely]] {
    std::size_t held = bytes;
    for (const OpenCall& open : calls_) held += open.memory.capacity();
    within(held, trace_limits::kPendingBytes, "the size of the calls that have not returned");
  }
  return current_->memory.allocate(bytes);
}

void TraceReader::Decoder::copy_borrowed_blobs() {
  OpenCall* const reading = current_;
  for (OpenCall& open : calls_) {
    current_ = &open;
    for (Value* value : open.borrowed) {
      // A value that was given twice is listed twice, or is no blob any more.
      if (value->kind != Value::Kind::blob || !bytes_.has_lent(value->data)) continue;
      char* const copy = allocate(value->size + 1);
      std::copy_n(value->data, value->size, copy);
      value->data = copy;
    }
    open.borrowed.clear();
  }
  current_ = reading;
}

Place TraceReader::Decoder::place() const {
  Place place = current_ != nullptr ? current_->call.place() : Place{};
  place.file = path_;
  return place;
}

void TraceReader::Decoder::fail_over_limit(std::uint64_t number, std::size_t limit, const char* what) const {
  fail_at(place(), "{} is {}, and the limit is {} (at byte {} of the decompressed trace)", what, number, limit,
          bytes_.offset());
}

void TraceReader::Decoder::fail_as_unknown(const char* what, std::uint64_t number) const {
  fail_at(place(), "the trace is damaged: unknown {} {} (at byte {} of the decompressed trace, after {} calls)", what,
          number, bytes_.offset(), next_number_);
}

}  // namespace retrace
