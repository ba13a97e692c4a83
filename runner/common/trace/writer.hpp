#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.hpp"
#include "trace/reader.hpp"

namespace retrace {

/// Streams calls into an apitrace file of format version 6, in Snappy chunks. The same calls give the same bytes.
/// Backtraces are not written, nor the form for people of a value that has two.
class TraceWriter {
 public:
  /// The file gets the properties of `source`, which must outlive the object. It appears at commit().
  TraceWriter(const fs::path& path, const TraceReader& source);

  /// Returns the call's number in the new file. Its enumerations, bitmasks and structures are those of the source, and
  /// its signature must outlive the object.
  CallNumber write(const Call& call);
  void commit();

  /// A constant of the source's longest enumeration, which is GLenum; a plain number if that lacks it.
  Value constant(std::uint64_t number) const;
  CallNumber calls_written() const { return next_number_; }

 private:
  void put_byte(std::uint8_t byte) { chunk_ += static_cast<char>(byte); }
  void put_varint(std::uint64_t number);
  void put_integer(std::uint64_t bits);
  void put_bytes(std::string_view bytes);
  void put_real(double real);
  void put_function(const Signature& signature);
  void put_symbols(const Value& value);
  void put_layout(const Value& value);
  void put_value(const Value& value);
  void write_chunk();

  const TraceReader::Decoder& source_;
  AtomicFile file_;
  std::string chunk_;
  std::string packed_;
  std::unordered_map<const Signature*, std::size_t> function_ids_;
  std::vector<bool> spelled_symbols_;
  std::vector<bool> spelled_structures_;
  CallNumber next_number_ = 0;
};

}  // namespace retrace
