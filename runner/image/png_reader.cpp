#include <spng.h>

#include <limits>
#include <memory>

#include "base/files.hpp"
#include "base/lfs.hpp"
#include "image/pixels.hpp"
#include "image/png.hpp"

namespace retrace {

Image read_png(const fs::path& path) {
  const std::string bytes = read_file(path);
  if (parse_lfs_pointer(bytes)) fail_on_lfs_pointer(path);
  if (bytes.empty()) fail_at({.file = path}, "is empty, not a PNG file");
  if (bytes.starts_with("\xff\xd8\xff")) fail_at({.file = path}, "is a JPEG file, not a PNG file");
  if (!bytes.starts_with("\x89PNG")) fail_at({.file = path}, "is not a PNG file");

  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> decoder(spng_ctx_new(0), spng_ctx_free);
  const auto check = [&](int status) {
    if (status == SPNG_IO_EOF) fail_at({.file = path}, "is a damaged PNG file: it is cut short");
    if (status != SPNG_OK) fail_at({.file = path}, "is a damaged PNG file: {}", spng_strerror(status));
  };
  constexpr std::size_t kMaxMetadata = std::size_t{64} << 20;
  check(spng_set_chunk_limits(decoder.get(), std::numeric_limits<std::int32_t>::max(), kMaxMetadata));
  check(spng_set_png_buffer(decoder.get(), bytes.data(), bytes.size()));
  spng_ihdr header{};
  check(spng_get_ihdr(decoder.get(), &header));
  Image image = image_within_limits(header.width, header.height, path);
  // No flags: transparency and gamma leave the stored colours as they are.
  check(spng_decode_image(decoder.get(), image.pixels.data(), image.pixels.size(), SPNG_FMT_RGB8, 0));
  return image;
}

}  // namespace retrace
