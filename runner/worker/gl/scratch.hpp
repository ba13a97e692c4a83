#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

namespace retrace {

/// Memory for the arguments of one call. It is used again for the next, so a steady replay allocates nothing.
class Scratch {
 public:
  /// Aligned for any type, and not cleared. It lives until reset(). Throws an Error past 2 GB.
  char* take(std::uint64_t size) {
    if (size > capacity_ - used_) [[unlikely]]
      grow(size);
    char* start = block_.get() + used_;
    used_ += (size + kAlignment - 1) / kAlignment * kAlignment;
    return start;
  }

  template <class T>
  T* zeroed(std::uint64_t count) {
    return static_cast<T*>(std::memset(take(count * sizeof(T)), 0, count * sizeof(T)));
  }

  void reset() {
    used_ = 0;
    outgrown_.clear();
  }

 private:
  static constexpr std::size_t kAlignment = 16;
  void grow(std::uint64_t size);

  std::size_t capacity_ = 1 << 16;
  std::size_t used_ = 0;
  std::unique_ptr<char[]> block_{new char[capacity_]};
  std::vector<std::unique_ptr<char[]>> outgrown_;
};

}  // namespace retrace
