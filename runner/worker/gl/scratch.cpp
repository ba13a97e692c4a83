#include "gl/scratch.hpp"

#include <bit>

#include "base/error.hpp"

namespace retrace {

void Scratch::grow(std::uint64_t size) {
  constexpr std::uint64_t kLargest = std::uint64_t{1} << 31;
  if (size > kLargest) fail("needs {} bytes of memory, and the limit for one argument is {}", size, kLargest);
  outgrown_.push_back(std::move(block_));
  capacity_ = std::max<std::size_t>(std::bit_ceil(size), capacity_);
  block_.reset(new char[capacity_]);
  used_ = 0;
}

}  // namespace retrace
