#include "image/pixels.hpp"

#include <algorithm>

namespace retrace {

void require_picture_size(std::int64_t width, std::int64_t height, const fs::path& file) {
  if (width < 1 || height < 1) fail_at({.file = file}, "has no pixels: its size is {}x{}", width, height);
  if (width > kMaxImageSide || height > kMaxImageSide || width * height > kMaxImagePixels) {
    fail_at({.file = file}, "is {}x{}; the limit is {} pixels a side and {} in all", width, height, kMaxImageSide,
            kMaxImagePixels);
  }
}

Image without_alpha(const Image& image) {
  if (image.channels == 3) return image;
  Image rgb = Image::blank(image.width, image.height);
  for (std::size_t pixel = 0; pixel < rgb.pixels.size() / 3; ++pixel) {
    std::copy_n(&image.pixels[pixel * 4], 3, &rgb.pixels[pixel * 3]);
  }
  return rgb;
}

}  // namespace retrace
