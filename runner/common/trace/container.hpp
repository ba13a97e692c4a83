#pragma once

#include <cstdint>
#include <memory>

#include "base/error.hpp"
#include "trace/block.hpp"

namespace retrace {

/// A piece of a decompressed trace. Its memory is used again for later pieces.
struct Chunk {
  Block memory;
  std::size_t size = 0;
  double progress = 0;  ///< The share of the file that was read to get this far.
  /// Between fetch() and unpack(): how many packed bytes lie behind the first `size`, and where the file has them.
  std::size_t packed_size = 0;
  std::uint64_t packed_at = 0;

  /// Room for `bytes`, with the old contents lost.
  char* reserve(std::size_t bytes);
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
  Status read(Chunk& chunk) {
    const Status status = fetch(chunk);
    if (status == Status::more) unpack(chunk);
    return status;
  }

  /// The two halves of read(): what must be done in the order of the file, and what any thread may do at any time.
  virtual Status fetch(Chunk& chunk) = 0;
  virtual void unpack(Chunk&) const {}
};

/// Tells Snappy, gzip, zstd and Brotli apart by the first bytes. A large file is decompressed on a second thread.
std::unique_ptr<Container> open_container(const fs::path& path);

/// Runs `container` on a thread of its own, a few chunks ahead of the caller, who helps it rather than wait.
std::unique_ptr<Container> read_ahead(std::unique_ptr<Container> container);

}  // namespace retrace
