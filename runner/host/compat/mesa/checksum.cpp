#include "base/hash.hpp"
#include "compat/mesa/commands.hpp"
#include "image/bmp.hpp"
#include "image/png.hpp"

namespace retrace {
namespace {

/// The bytes that the Python Imaging Library makes of a PNG, which are what piglit hashes: one for each sample,
/// and the indices of a picture with a palette.
std::string bytes_as_pillow_has_them(const PngSamples& png, const fs::path& file) {
  const bool is_grey = png.channels <= 2 && !png.has_palette;
  if (png.bit_depth == 8 || (is_grey && png.bit_depth == 1)) return png.rows;
  std::string bytes;
  if (png.bit_depth == 16) {
    if (is_grey) fail_at({file}, "is 16-bit grey, for which piglit's checksum depends on the version of Pillow");
    for (std::size_t high = 0; high < png.rows.size(); high += 2) bytes += png.rows[high];
    return bytes;
  }
  const int largest = (1 << png.bit_depth) - 1;
  for (std::size_t row = 0; row < png.rows.size(); row += png.rows.size() / png.height) {
    for (int bit = 0; bit < png.width * png.bit_depth; bit += png.bit_depth) {
      const int sample =
          (static_cast<unsigned char>(png.rows[row + bit / 8]) >> (8 - png.bit_depth - bit % 8)) & largest;
      bytes += static_cast<char>(is_grey ? sample * 255 / largest : sample);
    }
  }
  return bytes;
}

}  // namespace

std::string piglit_checksum_of_file(const fs::path& file) {
  if (read_file(file).starts_with("BM")) return md5(read_bmp(file).bytes());
  return md5(bytes_as_pillow_has_them(read_png_samples(file), file));
}

}  // namespace retrace
