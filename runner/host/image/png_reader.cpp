#include <spng.h>

#include <memory>
#include <vector>

#include "base/files.hpp"
#include "base/lfs.hpp"
#include "image/pixels.hpp"
#include "image/png.hpp"

namespace retrace {
namespace {

/// A PNG file whose header was read.
class PngDecoder {
 public:
  explicit PngDecoder(const fs::path& path) : path_(path), bytes_(read_file(path)) {
    if (parse_lfs_pointer(bytes_)) fail_on_lfs_pointer(path);
    if (bytes_.empty()) fail_at({.file = path}, "is empty, not a PNG file");
    if (bytes_.starts_with("\xff\xd8\xff")) fail_at({.file = path}, "is a JPEG file, not a PNG file");
    if (!bytes_.starts_with("\x89PNG")) fail_at({.file = path}, "is not a PNG file");
    constexpr std::size_t kMaxMetadata = std::size_t{64} << 20;
    check(spng_set_chunk_limits(context_.get(), kMaxMetadata, kMaxMetadata));
    check(spng_set_png_buffer(context_.get(), bytes_.data(), bytes_.size()));
    check(spng_get_ihdr(context_.get(), &header_));
    require_picture_size(header_.width, header_.height, path);
    // A few bytes must not make retrace set aside a gigabyte.
    constexpr std::size_t kBestDeflateRatio = 1032;
    if (std::size_t{header_.width} * header_.height * header_.bit_depth / 8 > bytes_.size() * kBestDeflateRatio) {
      fail_at({.file = path}, "is a damaged PNG file: it is too short for {}x{} pixels", width(), height());
    }
  }

  Image image(bool keep_alpha) {
    const bool has_alpha = keep_alpha && header_.color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    Image image = Image::blank(width(), height(), has_alpha ? 4 : 3);
    // No flags: transparency and gamma leave the stored colours as they are.
    check(spng_decode_image(context_.get(), image.pixels.data(), image.pixels.size(),
                            has_alpha ? SPNG_FMT_RGBA8 : SPNG_FMT_RGB8, 0));
    return image;
  }

  PngSamples samples() {
    constexpr int kChannelsByColourType[] = {1, 0, 3, 1, 2, 0, 4};
    PngSamples samples{width(), height(), kChannelsByColourType[header_.color_type], header_.bit_depth,
                       header_.color_type == SPNG_COLOR_TYPE_INDEXED};
    std::size_t length = 0;
    check(spng_decoded_image_size(context_.get(), SPNG_FMT_RAW, &length));
    samples.rows.resize(length);
    check(spng_decode_image(context_.get(), samples.rows.data(), length, SPNG_FMT_RAW, 0));
    return samples;
  }

  PngNotes notes() {
    std::uint32_t count = 0;
    const int status = spng_get_text(context_.get(), nullptr, &count);
    if (status == SPNG_ECHUNKAVAIL) return {};
    check(status);
    std::vector<spng_text> chunks(count);
    if (count > 0) check(spng_get_text(context_.get(), chunks.data(), &count));
    PngNotes notes;
    for (const spng_text& chunk : chunks) notes[chunk.keyword] = chunk.text != nullptr ? chunk.text : "";
    return notes;
  }

 private:
  int width() const { return static_cast<int>(header_.width); }
  int height() const { return static_cast<int>(header_.height); }

  void check(int status) const {
    if (status == SPNG_IO_EOF) fail_at({.file = path_}, "is a damaged PNG file: it is cut short");
    if (status != SPNG_OK) fail_at({.file = path_}, "is a damaged PNG file: {}", spng_strerror(status));
  }

  fs::path path_;
  std::string bytes_;
  std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context_{spng_ctx_new(0), spng_ctx_free};
  spng_ihdr header_{};
};

}  // namespace

Image read_png(const fs::path& path) { return PngDecoder(path).image(false); }

Image read_png_with_alpha(const fs::path& path) { return PngDecoder(path).image(true); }

PngNotes read_png_notes(const fs::path& path) { return PngDecoder(path).notes(); }

PngSamples read_png_samples(const fs::path& path) { return PngDecoder(path).samples(); }

}  // namespace retrace
