#include "trace/arena.hpp"

namespace retrace {

void Arena::grow(std::size_t bytes) {
  constexpr std::size_t kSmallestBlock = 256;
  const std::size_t size = std::max(bytes, std::clamp(2 * capacity_, kSmallestBlock, kLargestKept));
  const Block& block = blocks_.emplace_back(size);
  start_ = next_ = block.data();
  end_ = start_ + block.size();
  capacity_ += block.size();
}

void Arena::shrink() {
  blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  capacity_ = end_ - start_;
  if (capacity_ > kLargestKept) *this = {};
}

}  // namespace retrace
