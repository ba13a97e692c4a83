#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.hpp"

namespace retrace {

/// Holds a download against its ETag, where that is an MD5: of the whole file, or S3's MD5 of the MD5s of its parts.
/// Any other ETag says nothing about the content, and is always met.
class EtagCheck {
 public:
  EtagCheck(std::string_view header, std::optional<std::uint64_t> length);

  void add(std::string_view bytes);
  /// Call it once, after the last byte.
  bool is_met();

 private:
  /// S3 does not tell the size of the parts, so each likely one is tried.
  struct Guess {
    std::uint64_t part_size = 0;
    std::uint64_t filled = 0;
    Hasher part{Hasher::Kind::md5};
    std::string digests;
  };

  std::string expected_;
  std::vector<Guess> guesses_;
};

}  // namespace retrace
