#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace retrace {

/// How far unpack_snappy_block() may read past the end of its input, and write past the end of its output.
constexpr std::size_t kSnappySlack = 80;

/// Does what snappy::RawUncompress() does, in 60 to 80% of the time: with that slack, a short copy is a few moves of a
/// fixed size, where the library calls memmove(). False if the block is damaged or is not of the size of `output`.
bool unpack_snappy_block(std::string_view block, std::span<char> output);

}  // namespace retrace
