#pragma once

#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>

#include "trace/container.hpp"

namespace retrace {

/// The decompressed bytes of a trace, read by moving a pointer through one chunk after another.
class ByteStream {
 public:
  /// Thrown where the data ends before what is being read.
  struct End {};

  /// `before_next_chunk` is the last chance to copy what borrow() has given out.
  ByteStream(const fs::path& path, std::function<void()> before_next_chunk)
      : container_(open_container(path)), before_next_chunk_(std::move(before_next_chunk)) {}

  bool at_end() { return next_ == end_ && !load_chunk(); }

  std::uint8_t byte() {
    if (next_ == end_) [[unlikely]]
      need_chunk();
    return static_cast<std::uint8_t>(*next_++);
  }

  /// Seven bits a byte, lowest first. A number ends after ten bytes at the latest.
  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const std::uint64_t part = byte();
      value |= (part & 0x7f) << shift;
      if (part < 0x80) break;
    }
    return value;
  }

  template <class Number>
  Number number() {
    Number value;
    read(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  void read(char* buffer, std::size_t size) {
    if (const char* const bytes = borrow(size)) [[likely]]
      std::memcpy(buffer, bytes, size);
    else
      read_across_chunks(buffer, size);
  }

  /// The next bytes in place; or null, with nothing read, where they reach into the next chunk.
  const char* borrow(std::size_t size) {
    if (size > static_cast<std::size_t>(end_ - next_)) return nullptr;
    next_ += size;
    return next_ - size;
  }

  bool has_lent(const char* bytes) const {
    return std::less_equal<>()(chunk_.bytes.data(), bytes) && std::less_equal<>()(bytes, end_);
  }

  /// Bytes read so far, after decompression.
  std::uint64_t offset() const { return loaded_ - (end_ - next_); }
  double progress() const;
  /// After the end: whether the container stopped short.
  bool was_cut() const { return status_ == Container::Status::cut; }

 private:
  bool load_chunk();
  void need_chunk();
  void read_across_chunks(char* buffer, std::size_t size);

  const char* next_ = nullptr;
  const char* end_ = nullptr;
  Chunk chunk_;
  std::uint64_t loaded_ = 0;
  double progress_before_chunk_ = 0;
  Container::Status status_ = Container::Status::more;
  std::unique_ptr<Container> container_;
  std::function<void()> before_next_chunk_;
};

}  // namespace retrace
