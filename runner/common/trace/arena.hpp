#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

namespace retrace {

/// Hands out uninitialised memory, aligned for a Value, that stays in place until reset().
class Arena {
 public:
  bool has_room(std::size_t bytes) const { return aligned(bytes) <= static_cast<std::size_t>(end_ - next_); }
  std::size_t capacity() const { return capacity_; }

  char* allocate(std::size_t bytes) {
    if (!has_room(bytes)) [[unlikely]]
      grow(aligned(bytes));
    char* const memory = next_;
    next_ += aligned(bytes);
    return memory;
  }

  /// The copy is followed by a zero byte.
  const char* copy(std::string_view bytes) {
    char* const memory = allocate(bytes.size() + 1);
    *std::copy(bytes.begin(), bytes.end(), memory) = '\0';
    return memory;
  }

  /// Keeps the newest block for the next use, unless it is huge.
  void reset() {
    if (blocks_.size() > 1 || capacity_ > kLargestKept) [[unlikely]]
      shrink();
    next_ = start_;
  }

 private:
  static constexpr std::size_t kLargestKept = std::size_t{32} << 20;
  static constexpr std::size_t aligned(std::size_t bytes) { return (bytes + 7) & ~std::size_t{7}; }

  void grow(std::size_t bytes);
  void shrink();

  char* start_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
  std::size_t capacity_ = 0;
  std::vector<std::unique_ptr<char[]>> blocks_;
};

}  // namespace retrace
