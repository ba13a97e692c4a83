#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace retrace {

/// 8-bit pixels, top row first, without padding. Comparisons ignore alpha; piglit's checksums do not.
struct Image {
  int width = 0;
  int height = 0;
  int channels = 3;  ///< 3 for RGB, 4 for RGBA.
  std::vector<std::uint8_t> pixels;

  static Image blank(int width, int height, int channels = 3) {
    return {width, height, channels, std::vector<std::uint8_t>(static_cast<std::size_t>(width) * height * channels)};
  }

  bool empty() const { return pixels.empty(); }
  std::uint8_t* at(int x, int y) { return pixels.data() + (static_cast<std::size_t>(y) * width + x) * channels; }
  const std::uint8_t* at(int x, int y) const { return const_cast<Image*>(this)->at(x, y); }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(pixels.data()), pixels.size()}; }

  bool operator==(const Image&) const = default;
};

/// The largest picture that is read from a file or from a driver.
constexpr int kMaxImageSide = 32768;
constexpr std::int64_t kMaxImagePixels = std::int64_t{1} << 28;

}  // namespace retrace
