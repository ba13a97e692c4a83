#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/error.hpp"

namespace retrace {

/// A piece of a decompressed trace. Its memory is used again for later pieces.
struct Chunk {
  std::string bytes;
  double progress = 0;  ///< The share of the file that was read to get this far.
};

/// Decompresses a trace file piece by piece.
class Container {
 public:
  enum class Status {
    more,  ///< The chunk holds at least one byte.
    end,
    cut,  ///< The end, where the container promised more.
  };

  virtual ~Container() = default;
  /// Replaces what `chunk` holds. Damage is an Error. Not to be called again after the end or an Error.
  virtual Status read(Chunk& chunk) = 0;
};

/// Tells Snappy, gzip, zstd and Brotli apart by the first bytes.
std::unique_ptr<Container> open_container(const fs::path& path);

}  // namespace retrace
