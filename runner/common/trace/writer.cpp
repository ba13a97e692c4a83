#include "trace/writer.hpp"

#include <endian.h>
#include <snappy.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "trace/decoder.hpp"
#include "trace/grammar.hpp"

namespace retrace {
namespace {

constexpr std::size_t kWrittenChunkBytes = trace_limits::kMebibyte;  // apitrace reads no larger ones.
constexpr int kWrittenVersion = 6;

bool is_first_use(std::vector<bool>& spelled, std::size_t id) {
  if (id >= spelled.size()) spelled.resize(id + 1);
  const bool is_first = !spelled[id];
  spelled[id] = true;
  return is_first;
}

}  // namespace

TraceWriter::TraceWriter(const fs::path& path, const TraceReader& source) : source_(*source.decoder_), file_(path) {
  file_.write("at");
  put_varint(kWrittenVersion);
  put_varint(source_.semantic_version_);
  for (const auto& [name, value] : source.properties()) {
    put_bytes(name);
    put_bytes(value);
  }
  put_bytes("");
}

CallNumber TraceWriter::write(const Call& call) {
  put_byte(grammar::kEnterTag);
  put_varint(call.thread);
  put_function(*call.signature);
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    put_byte(grammar::kArgumentTag);
    put_varint(index);
    put_value(call.arguments[index]);
  }
  if (call.fake) {
    put_byte(grammar::kFlagsTag);
    put_varint(1);
  }
  put_byte(grammar::kEndTag);

  put_byte(grammar::kLeaveTag);
  put_varint(next_number_);
  if (call.has_result) {
    put_byte(grammar::kResultTag);
    put_value(call.result);
  }
  put_byte(grammar::kEndTag);
  while (chunk_.size() >= kWrittenChunkBytes) write_chunk();
  return next_number_++;
}

void TraceWriter::commit() {
  while (!chunk_.empty()) write_chunk();
  file_.commit();
}

Value TraceWriter::constant(std::uint64_t number) const {
  const auto longest = std::ranges::max_element(source_.symbols_, {}, &Symbols::size);
  constexpr std::size_t kMostFlags = 1000;  // No bitmask has so many.
  const bool is_named = longest != source_.symbols_.end() && longest->size() > kMostFlags &&
                        std::ranges::find(*longest, number, &Symbol::value) != longest->end();
  Value value;
  if (is_named)
    grammar::set_scalar(value, Value::Kind::enumeration, number, longest - source_.symbols_.begin());
  else
    grammar::set_scalar(value, Value::Kind::unsigned_integer, number);
  return value;
}

void TraceWriter::put_varint(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) put_byte(number | 0x80);
  put_byte(number);
}

void TraceWriter::put_integer(std::uint64_t bits) {
  const bool is_negative = static_cast<std::int64_t>(bits) < 0;
  put_byte(is_negative ? grammar::kNegativeTag : grammar::kPositiveTag);
  put_varint(is_negative ? 0 - bits : bits);
}

void TraceWriter::put_bytes(std::string_view bytes) {
  put_varint(bytes.size());
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), kWrittenChunkBytes))) {
    chunk_ += bytes.substr(0, kWrittenChunkBytes);
    while (chunk_.size() >= kWrittenChunkBytes) write_chunk();
  }
}

void TraceWriter::put_real(double real) {
  const auto put = [this](grammar::ValueTag tag, auto number) {
    put_byte(tag);
    chunk_.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  if (!std::isfinite(real) ? std::isinf(real) : std::abs(real) <= FLT_MAX && static_cast<float>(real) == real)
    put(grammar::kFloatTag, static_cast<float>(real));
  else
    put(grammar::kDoubleTag, real);
}

void TraceWriter::put_function(const Signature& signature) {
  const auto [known, is_new] = function_ids_.try_emplace(&signature, function_ids_.size());
  put_varint(known->second);
  if (!is_new) return;
  put_bytes(signature.name);
  put_varint(signature.parameters.size());
  for (const std::string& parameter : signature.parameters) put_bytes(parameter);
}

void TraceWriter::put_symbols(const Value& value) {
  const auto put_number = value.kind == Value::Kind::bitmask ? &TraceWriter::put_varint : &TraceWriter::put_integer;
  put_varint(value.size);
  if (is_first_use(spelled_symbols_, value.size)) {
    put_varint(source_.symbols_[value.size].size());
    for (const Symbol& symbol : source_.symbols_[value.size]) {
      put_bytes(symbol.name);
      (this->*put_number)(symbol.value);
    }
  }
  (this->*put_number)(value.bits);
}

void TraceWriter::put_layout(const Value& value) {
  put_varint(value.layout);
  if (!is_first_use(spelled_structures_, value.layout)) return;
  const std::span<const std::string_view> names = source_.structures_[value.layout];
  put_bytes(names.front());
  put_varint(names.size() - 1);
  for (const std::string_view member : names.subspan(1)) put_bytes(member);
}

void TraceWriter::put_value(const Value& value) {
  using namespace grammar;
  using enum Value::Kind;
  switch (value.kind) {
    case null:
      return put_byte(kNullTag);
    case boolean:
      return put_byte(value.bits != 0 ? kTrueTag : kFalseTag);
    case signed_integer:
      return put_integer(value.bits);
    case unsigned_integer:
    case pointer:
      put_byte(value.kind == pointer ? kPointerTag : kPositiveTag);
      return put_varint(value.bits);
    case enumeration:
    case bitmask:
      put_byte(value.kind == bitmask ? kBitmaskTag : kEnumerationTag);
      return put_symbols(value);
    case real:
      return put_real(value.real);
    case string:
    case blob:
      put_byte(value.kind == blob ? kBlobTag : kStringTag);
      return put_bytes(value.bytes());
    case array:
      put_byte(kArrayTag);
      put_varint(value.size);
      break;
    case structure:
      put_byte(kStructureTag);
      put_layout(value);
  }
  for (const Value& item : value.items()) put_value(item);
}

void TraceWriter::write_chunk() {
  const std::size_t size = std::min(chunk_.size(), kWrittenChunkBytes);
  const std::uint32_t length = htole32(snappy::Compress(chunk_.data(), size, &packed_));
  file_.write({reinterpret_cast<const char*>(&length), sizeof length});
  file_.write(packed_);
  chunk_.erase(0, size);
}

}  // namespace retrace
