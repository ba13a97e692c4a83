#pragma once

#include <cstdint>
#include <memory>

#include "base/error.hpp"

namespace retrace {

/// A piece of a decompressed trace. Its memory is used again for later pieces.
struct Chunk {
  std::unique_ptr<char[]> memory;
  std::size_t capacity = 0;
  std::size_t size = 0;
  double progress = 0;  ///< The share of the file that was read to get this far.

  /// Room for `bytes`, with the old contents lost.
  char* reserve(std::size_t bytes) {
    if (bytes > capacity) {
      memory = std::make_unique_for_overwrite<char[]>(bytes);
      capacity = bytes;
    }
    return memory.get();
  }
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

/// Tells Snappy, gzip, zstd and Brotli apart by the first bytes. A large file is decompressed on a second thread.
std::unique_ptr<Container> open_container(const fs::path& path);

/// Runs `container` on a thread of its own, a few chunks ahead of the caller.
std::unique_ptr<Container> read_ahead(std::unique_ptr<Container> container);

}  // namespace retrace
