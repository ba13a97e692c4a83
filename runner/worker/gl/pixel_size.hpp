#pragma once

#include <cstdint>

#include "gl/features.hpp"

namespace retrace {

struct PixelBlock {
  GLenum format = 0;
  GLenum type = 0;
  std::int64_t width = 0;
  std::int64_t height = 1;
  std::int64_t depth = 1;
  bool has_depth = false;  ///< Only calls with a depth heed the image height and the skipped images.
};

enum class Direction { pack, unpack };

/// The bytes from the pointer to the end of the last pixel, under the current context's pack or unpack state.
/// 0 for a block without pixels, and for a format or type that GL does not have.
std::uint64_t bytes_spanned(const PixelBlock& block, Direction direction, const Features& features);

/// Of one component or index of a plain type, such as GL_SHORT; 0 for any other.
int bytes_of_type(GLenum type);

}  // namespace retrace
