#include "trace/block.hpp"

#include <sys/mman.h>

#include <new>

namespace retrace {

Block::Block(std::size_t bytes) : size_(bytes) {
  // The first touch of 64 small pages takes as long as that of a huge one.
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const bool is_large = bytes >= kHugePage / 8;
  if (is_large) size_ = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  bytes_.reset(static_cast<char*>(is_large ? std::aligned_alloc(kHugePage, size_) : std::malloc(size_)));
  if (!bytes_) throw std::bad_alloc();
  if (is_large) madvise(bytes_.get(), size_, MADV_HUGEPAGE);
}

}  // namespace retrace
