#include "trace/arena.hpp"

namespace retrace {

void Arena::grow(std::size_t bytes) {
  constexpr std::size_t kSmallestBlock = 256;
  const std::size_t size = std::max(bytes, std::clamp(2 * capacity_, kSmallestBlock, kLargestKept));
  start_ = next_ = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
  end_ = start_ + size;
  capacity_ += size;
}

void Arena::shrink() {
  blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  capacity_ = end_ - start_;
  if (capacity_ > kLargestKept) *this = {};
}

}  // namespace retrace
