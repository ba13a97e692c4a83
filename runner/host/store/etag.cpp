#include "store/etag.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.hpp"
#include "cache/sizes.hpp"

namespace retrace {
namespace {

constexpr std::size_t kMd5Digits = 32;

std::uint64_t divide_up(std::uint64_t amount, std::uint64_t divisor) { return (amount + divisor - 1) / divisor; }

std::set<std::uint64_t> likely_part_sizes(std::uint64_t parts, std::optional<std::uint64_t> length) {
  if (parts == 1) return {std::numeric_limits<std::uint64_t>::max()};
  std::set<std::uint64_t> sizes;
  for (const int mebibytes : {5, 8, 10, 15, 16, 32, 50, 64, 100, 128}) sizes.insert(mebibytes * kMiB);
  if (!length || *length == 0) return sizes;
  sizes.insert(divide_up(*length, parts));
  sizes.insert(divide_up(divide_up(*length, parts), kMiB) * kMiB);
  std::erase_if(sizes, [&](std::uint64_t size) { return divide_up(*length, size) != parts; });
  return sizes;
}

}  // namespace

EtagCheck::EtagCheck(std::string_view header, std::optional<std::uint64_t> length) {
  std::string tag = to_lower(trim(header));
  std::erase(tag, '"');
  if (std::min(tag.find_first_not_of("0123456789abcdef"), tag.size()) != kMd5Digits) return;
  const std::string suffix = tag.substr(kMd5Digits);
  const auto parts = suffix.empty() ? 1 : suffix.starts_with('-') ? parse_integer(suffix.substr(1)).value_or(0) : 0;
  if (parts < 1) return;
  expected_ = tag;
  for (const std::uint64_t size : likely_part_sizes(parts, length)) guesses_.push_back({.part_size = size});
}

void EtagCheck::add(std::string_view bytes) {
  for (Guess& guess : guesses_) {
    for (std::string_view rest = bytes; !rest.empty();) {
      if (guess.filled == guess.part_size) {
        guess.digests += guess.part.finish();
        guess.filled = 0;
      }
      const std::string_view piece = rest.substr(0, guess.part_size - guess.filled);
      guess.part.add(piece);
      guess.filled += piece.size();
      rest.remove_prefix(piece.size());
    }
  }
}

bool EtagCheck::is_met() {
  return expected_.empty() || std::ranges::any_of(guesses_, [&](Guess& guess) {
           guess.digests += guess.part.finish();
           return expected_.starts_with(expected_.size() == kMd5Digits ? to_hex(guess.digests) : md5(guess.digests));
         });
}

}  // namespace retrace
