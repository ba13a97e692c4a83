#include "gl/pixel_size.hpp"

#include <algorithm>

namespace retrace {
namespace {

int components_of(GLenum format) {
  switch (format) {
    // clang-format off
    case GL_RED: case GL_GREEN: case GL_BLUE: case GL_ALPHA: case GL_LUMINANCE: case GL_INTENSITY:
    case GL_RED_INTEGER: case GL_GREEN_INTEGER: case GL_BLUE_INTEGER: case GL_ALPHA_INTEGER:
    case GL_LUMINANCE_INTEGER_EXT: case GL_COLOR_INDEX: case GL_STENCIL_INDEX: case GL_DEPTH_COMPONENT:
      return 1;
    case GL_RG: case GL_RG_INTEGER: case GL_LUMINANCE_ALPHA: case GL_LUMINANCE_ALPHA_INTEGER_EXT:
    case GL_DEPTH_STENCIL: case GL_DUDV_ATI: case GL_YCBCR_MESA: case GL_YCBCR_422_APPLE: case GL_RGB_422_APPLE:
      return 2;
    case GL_RGB: case GL_BGR: case GL_RGB_INTEGER: case GL_BGR_INTEGER: case GL_SRGB:
      return 3;
    case GL_RGBA: case GL_BGRA: case GL_RGBA_INTEGER: case GL_BGRA_INTEGER: case GL_ABGR_EXT: case GL_SRGB_ALPHA:
      return 4;
    default:
      return 0;
      // clang-format on
  }
}

int bits_per_pixel(GLenum format, GLenum type) {
  switch (type) {
    // clang-format off
    case GL_BITMAP:
      return 1;
    case GL_UNSIGNED_BYTE_3_3_2: case GL_UNSIGNED_BYTE_2_3_3_REV:
      return 8;
    case GL_UNSIGNED_SHORT_5_6_5: case GL_UNSIGNED_SHORT_5_6_5_REV: case GL_UNSIGNED_SHORT_4_4_4_4:
    case GL_UNSIGNED_SHORT_4_4_4_4_REV: case GL_UNSIGNED_SHORT_5_5_5_1: case GL_UNSIGNED_SHORT_1_5_5_5_REV:
    case GL_UNSIGNED_SHORT_8_8_MESA: case GL_UNSIGNED_SHORT_8_8_REV_MESA:
      return 16;
    case GL_UNSIGNED_INT_8_8_8_8: case GL_UNSIGNED_INT_8_8_8_8_REV: case GL_UNSIGNED_INT_10_10_10_2:
    case GL_UNSIGNED_INT_2_10_10_10_REV: case GL_UNSIGNED_INT_24_8: case GL_UNSIGNED_INT_10F_11F_11F_REV:
    case GL_UNSIGNED_INT_5_9_9_9_REV:
      return 32;
    case GL_FLOAT_32_UNSIGNED_INT_24_8_REV:
      return 64;
    default:
      return components_of(format) * bytes_of_type(type) * 8;
      // clang-format on
  }
}

}  // namespace

int bytes_of_type(GLenum type) {
  switch (type) {
    // clang-format off
    case GL_BYTE: case GL_UNSIGNED_BYTE:
      return 1;
    case GL_SHORT: case GL_UNSIGNED_SHORT: case GL_HALF_FLOAT: case GL_HALF_FLOAT_OES: case GL_2_BYTES:
      return 2;
    case GL_3_BYTES:
      return 3;
    case GL_INT: case GL_UNSIGNED_INT: case GL_FLOAT: case GL_FIXED: case GL_4_BYTES:
      return 4;
    case GL_DOUBLE:
      return 8;
    default:
      return 0;
      // clang-format on
  }
}

std::uint64_t bytes_spanned(const PixelBlock& block, Direction direction, const Features& features) {
  const int bits = bits_per_pixel(block.format, block.type);
  if (bits == 0 || block.width <= 0 || block.height <= 0 || block.depth <= 0) return 0;
  const bool packs = direction == Direction::pack;
  const bool has_rows =
      features.since(10, 30) || features.has(packs ? "GL_NV_pack_subimage" : "GL_EXT_unpack_subimage");
  const bool has_images = block.has_depth && features.since(12, packs ? 0 : 30);
  // Four factors of 31 bits each can pass 64.
  __extension__ using Wide = unsigned __int128;
  const auto state = [&](bool exists, GLenum pack, GLenum unpack) -> Wide {
    return exists ? std::max(get_integer(packs ? pack : unpack), 0) : 0;
  };
  const Wide alignment = std::max<Wide>(state(true, GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT), 1);
  const Wide row_length = state(has_rows, GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH);
  const Wide image_height = state(has_images, GL_PACK_IMAGE_HEIGHT, GL_UNPACK_IMAGE_HEIGHT);
  const auto bytes_of = [&](Wide pixels) { return (pixels * bits + 7) / 8; };

  const Wide row_stride =
      (bytes_of(row_length != 0 ? row_length : block.width) + alignment - 1) / alignment * alignment;
  const Wide image_stride = row_stride * (image_height != 0 ? image_height : block.height);
  const Wide size = (state(has_images, GL_PACK_SKIP_IMAGES, GL_UNPACK_SKIP_IMAGES) + block.depth - 1) * image_stride +
                    (state(has_rows, GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_ROWS) + block.height - 1) * row_stride +
                    bytes_of(state(has_rows, GL_PACK_SKIP_PIXELS, GL_UNPACK_SKIP_PIXELS) + block.width);
  return static_cast<std::uint64_t>(std::min<Wide>(size, Wide{1} << 62));
}

}  // namespace retrace
