#pragma once

#include <map>
#include <memory>
#include <string>

#include "trace/call.hpp"

namespace retrace {

/// Streams the calls of an apitrace file (versions 1 to 6; Snappy, gzip, Brotli or zstd) in the order in which they
/// returned. It allocates nothing per call in the steady state. What it refuses is in trace/limits.hpp.
class TraceReader {
 public:
  /// Throws an Error that names the file if it is missing, empty, no trace or of a later version.
  explicit TraceReader(const fs::path& path);
  ~TraceReader();

  /// The next whole call, valid until the one after; null at the end. Calls whose entry is whole and whose return
  /// the file lacks come last, without their outputs, as in apitrace. Damage is an Error with the file and the place.
  const Call* next();

  const fs::path& path() const;
  /// The format version, and what the recorder noted, such as "process.name".
  int version() const;
  const std::map<std::string, std::string>& properties() const;
  /// After the end: whether the file stopped in mid-chunk or in mid-call.
  bool was_cut() const;
  /// After the end: whether it stopped in mid-chunk, as a short copy does and the trace of a killed program does not.
  bool was_truncated() const;
  /// The share of the file that was read so far, from 0 to 1.
  double progress() const;

  /// A value of this trace as people read it, with the names of enumerations and bitmasks. Long ones are shortened.
  std::string describe(const Value& value) const;

 private:
  friend class TraceWriter;
  class Decoder;
  std::unique_ptr<Decoder> decoder_;
};

}  // namespace retrace
