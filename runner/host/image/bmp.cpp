#include "image/bmp.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/files.hpp"
#include "image/pixels.hpp"

namespace retrace {

Image read_bmp(const fs::path& path) {
  const std::string bytes = read_file(path);
  if (!bytes.starts_with("BM")) fail_at({.file = path}, "is not a BMP file");
  const auto require = [&](std::uint64_t size) {
    if (bytes.size() < size) fail_at({.file = path}, "is a damaged BMP file: it is cut short");
  };
  const auto field = [&](std::size_t offset, std::size_t size = 4) {
    require(offset + size);
    std::uint32_t value = 0;
    while (size-- > 0) value = value << 8 | static_cast<std::uint8_t>(bytes[offset + size]);
    return value;
  };

  const std::uint64_t first_row = field(10);
  const std::int64_t width = static_cast<std::int32_t>(field(18));
  const std::int64_t height = static_cast<std::int32_t>(field(22));  // Negative where the top row comes first.
  const std::uint32_t bits = field(28, 2);
  const std::uint32_t compression = field(30);
  const bool has_usual_masks = compression == 3 && field(54) == 0xff0000 && field(58) == 0xff00 && field(62) == 0xff;
  if (field(14) < 40 || (bits != 24 && bits != 32) || (compression != 0 && !has_usual_masks)) {
    fail_at({.file = path}, "is not an uncompressed 24-bit or 32-bit BMP file");
  }

  require_picture_size(width, std::abs(height), path);
  const std::uint64_t row_size = (width * bits + 31) / 32 * 4;
  require(first_row + row_size * std::abs(height));
  Image image = Image::blank(static_cast<int>(width), static_cast<int>(std::abs(height)));
  for (int y = 0; y < image.height; ++y) {
    const char* pixel = &bytes[first_row + row_size * (height < 0 ? y : image.height - 1 - y)];
    for (int x = 0; x < image.width; ++x, pixel += bits / 8) std::reverse_copy(pixel, pixel + 3, image.at(x, y));
  }
  return image;
}

}  // namespace retrace
