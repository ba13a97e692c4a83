#pragma once

#include <cstdint>
#include <vector>

#include "base/image.hpp"

namespace retrace {

/// The values of a render target as the driver gave them, bottom row first.
struct Pixels {
  enum class Kind { bytes, floats, signed_integers, unsigned_integers };

  int left = 0;  ///< Where they lie in the target, as GL counts.
  int bottom = 0;
  int width = 0;
  int height = 0;
  int channels = 4;  ///< 1 for depth and stencil.
  Kind kind = Kind::bytes;
  std::vector<std::uint8_t> data;  ///< One byte a channel for `bytes`, four for the other kinds.

  /// With y counted from the top. Bytes give 0 to 255.
  double value(int x, int y, int channel) const;
  /// As RGB: floats from 0 to 1, integers from 0 to 255, one channel as grey.
  Image to_image() const;

  bool operator==(const Pixels&) const = default;
};

}  // namespace retrace
