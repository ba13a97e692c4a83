#include "trace/snappy_block.hpp"

#include <endian.h>
#include <snappy.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace retrace {
namespace {

/// The two lowest bits of the byte that starts an element.
enum Element : unsigned { kLiteral, kCopyWithOneByte, kCopyWithTwoBytes, kCopyWithFourBytes };

constexpr std::size_t kStride = 16;
constexpr std::size_t kLongestInlineLiteral = 60;

/// The two may overlap.
void move_stride(char* to, const char* from) {
  std::array<char, kStride> bytes;
  std::memcpy(bytes.data(), from, kStride);
  std::memcpy(to, bytes.data(), kStride);
}

/// A little-endian number of one to four bytes.
std::size_t read_number(const char*& next, std::size_t bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, next, sizeof word);
  next += bytes;
  return le32toh(word) & (0xffffffffU >> (32 - 8 * bytes));
}

/// Up to 64 bytes that repeat those `distance` before them.
void repeat(char* to, std::size_t distance, std::size_t length) {
  const char* from = to - distance;
  if (distance >= kStride || distance >= length) [[likely]] {
    move_stride(to, from);
    move_stride(to + kStride, from + kStride);
    if (length <= 2 * kStride) return;
    move_stride(to + 2 * kStride, from + 2 * kStride);
    move_stride(to + 3 * kStride, from + 3 * kStride);
    return;
  }
  // A short pattern is doubled until it spans a stride.
  const char* const end = to + length;
  for (; to < end && static_cast<std::size_t>(to - from) < kStride; to += to - from) move_stride(to, from);
  for (; to < end; to += kStride, from += kStride) move_stride(to, from);
}

}  // namespace

bool unpack_snappy_block(std::string_view block, std::span<char> output) {
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) || size != output.size()) return false;
  const char* const end = block.data() + block.size();
  const char* next = std::find_if(block.data(), end, [](char byte) { return (byte & 0x80) == 0; }) + 1;

  std::size_t done = 0;
  while (next < end) {
    const auto tag = static_cast<std::uint8_t>(*next++);
    const unsigned element = tag & 3;
    std::size_t length = (tag >> 2) + 1;
    char* const to = output.data() + done;
    if (element == kLiteral) {
      if (length <= kStride) [[likely]] {
        move_stride(to, next);
      } else {
        if (length > kLongestInlineLiteral) length = read_number(next, length - kLongestInlineLiteral) + 1;
        if (static_cast<std::ptrdiff_t>(length) > end - next || length > output.size() - done) return false;
        std::memcpy(to, next, length);
      }
      next += length;
    } else {
      const bool is_near = element == kCopyWithOneByte;
      const std::size_t high_bits = is_near ? tag >> 5 << 8 : 0;
      const std::size_t distance = high_bits | read_number(next, element == kCopyWithFourBytes ? 4 : element);
      length = is_near ? 4 + (tag >> 2 & 7) : length;
      if (distance == 0 || distance > done) return false;
      repeat(to, distance, length);
    }
    done += length;
    if (done > output.size()) return false;
  }
  return next == end && done == output.size();
}

}  // namespace retrace
