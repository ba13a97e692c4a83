// libspng compresses with zlib, which at its fastest takes several times as long as libdeflate.
#include <libdeflate.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "base/files.hpp"
#include "image/png.hpp"

namespace retrace {
namespace {

enum class RowFilter : std::uint8_t { none = 0, up = 2, paeth = 4 };

int paeth_prediction(int left, int above, int corner) {
  const int from_left = std::abs(above - corner);
  const int from_above = std::abs(left - corner);
  const int from_corner = std::abs(left + above - 2 * corner);
  if (from_left <= from_above && from_left <= from_corner) return left;
  return from_above <= from_corner ? above : corner;
}

void filter_row(RowFilter filter, const std::uint8_t* row, const std::uint8_t* above, int size, int channels,
                std::uint8_t* __restrict out) {
  *out++ = static_cast<std::uint8_t>(filter);
  switch (filter) {
    case RowFilter::none:
      std::copy_n(row, size, out);
      break;
    case RowFilter::up:
      for (int i = 0; i < size; ++i) out[i] = row[i] - above[i];
      break;
    case RowFilter::paeth:
      for (int i = 0; i < channels; ++i) out[i] = row[i] - above[i];
      for (int i = channels; i < size; ++i) {
        out[i] = row[i] - paeth_prediction(row[i - channels], above[i], above[i - channels]);
      }
      break;
  }
}

std::string compressed_rows(const Image& image, RowFilter filter, int level) {
  const int row_size = image.width * image.channels;
  const std::size_t size = image.pixels.size() + image.height;
  const auto rows = std::make_unique_for_overwrite<std::uint8_t[]>(size);
  for (int y = 0; y < image.height; ++y) {
    filter_row(y == 0 ? RowFilter::none : filter, image.at(0, y), image.at(0, std::max(y - 1, 0)), row_size,
               image.channels, &rows[static_cast<std::size_t>(y) * (row_size + 1)]);
  }
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const std::size_t bound = libdeflate_zlib_compress_bound(compressor.get(), size);
  const auto out = std::make_unique_for_overwrite<char[]>(bound);
  return {out.get(), libdeflate_zlib_compress(compressor.get(), rows.get(), size, out.get(), bound)};
}

std::string smallest_rows(const Image& image) {
  std::vector<std::string> tries;
  for (const RowFilter filter : {RowFilter::none, RowFilter::up, RowFilter::paeth}) {
    tries.push_back(compressed_rows(image, filter, 7));
  }
  return *std::ranges::min_element(tries, {}, &std::string::size);
}

std::string big_endian(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

void append_chunk(std::string& png, std::string_view type, std::string_view data) {
  png += big_endian(data.size());
  const std::size_t start = png.size();
  png.append(type).append(data);
  png += big_endian(libdeflate_crc32(0, &png[start], png.size() - start));
}

}  // namespace

std::string encode_png(const Image& image, PngEffort effort) {
  if (image.empty()) fail("a picture without pixels cannot be written as a PNG file");
  const char colour_type = image.channels == 4 ? 6 : 2;
  std::string png = "\x89PNG\r\n\x1a\n";
  append_chunk(png, "IHDR", big_endian(image.width) + big_endian(image.height) + std::string{8, colour_type, 0, 0, 0});
  append_chunk(png, "IDAT",
               effort == PngEffort::fast ? compressed_rows(image, RowFilter::up, 1) : smallest_rows(image));
  append_chunk(png, "IEND", "");
  return png;
}

void write_png(const fs::path& path, const Image& image, PngEffort effort) {
  write_file(path, encode_png(image, effort), effort == PngEffort::small);
}

}  // namespace retrace
