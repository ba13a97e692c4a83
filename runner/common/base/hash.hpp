#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace retrace {

/// A running hash. MD5 is for piglit's checksums and for ETags only. XXH3 keeps up with a disk, and tells files apart
/// that no one has forged.
class Hasher {
 public:
  enum class Kind { sha256, md5, xxh3 };

  explicit Hasher(Kind kind);
  Hasher(Hasher&&) noexcept;
  Hasher& operator=(Hasher&&) noexcept;
  ~Hasher();

  void add(std::string_view bytes);
  /// The digest as raw bytes. The hasher then starts again.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string to_hex(std::string_view bytes);

/// These give lower-case hexadecimal digests.
std::string sha256(std::string_view bytes);
std::string md5(std::string_view bytes);
std::string file_hash(const fs::path& path, Hasher::Kind kind = Hasher::Kind::sha256);

}  // namespace retrace
