// Unpacks a block in both ways. Nothing stands for a refusal.
#pragma once

#include <snappy.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "trace/snappy_block.hpp"

namespace retrace::test {

/// With exactly the slack that is promised, so that ASan sees any step beyond it.
inline std::optional<std::string> unpacked_by_us(std::string_view block, std::size_t size) {
  std::vector<char> input(block.size() + kSnappySlack, '\xfc');
  std::vector<char> output(size + kSnappySlack);
  std::ranges::copy(block, input.begin());
  if (!unpack_snappy_block({input.data(), block.size()}, {output.data(), size})) return std::nullopt;
  return std::string(output.data(), size);
}

inline std::optional<std::string> unpacked_by_the_library(std::string_view block) {
  std::string output;
  if (!snappy::Uncompress(block.data(), block.size(), &output)) return std::nullopt;
  return output;
}

/// 0 where the block does not say.
inline std::size_t claimed_size(std::string_view block) {
  std::size_t size = 0;
  return snappy::GetUncompressedLength(block.data(), block.size(), &size) ? size : 0;
}

}  // namespace retrace::test
