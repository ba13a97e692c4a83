#include "plan/formats.hpp"

#include <epoxy/gl.h>

#include <algorithm>

namespace retrace::plan {
namespace {

constexpr Format kFormats[] = {
    {"GL_R8", GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1},
    {"GL_RG8", GL_RG8, GL_RG, GL_UNSIGNED_BYTE, 2},
    {"GL_RGB8", GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, 3},
    {"GL_RGBA8", GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    {"GL_R16", GL_R16, GL_RED, GL_UNSIGNED_SHORT, 2},
    {"GL_RG16", GL_RG16, GL_RG, GL_UNSIGNED_SHORT, 4},
    {"GL_RGB16", GL_RGB16, GL_RGB, GL_UNSIGNED_SHORT, 6},
    {"GL_RGBA16", GL_RGBA16, GL_RGBA, GL_UNSIGNED_SHORT, 8},
    {"GL_R16F", GL_R16F, GL_RED, GL_HALF_FLOAT, 2},
    {"GL_RG16F", GL_RG16F, GL_RG, GL_HALF_FLOAT, 4},
    {"GL_RGB16F", GL_RGB16F, GL_RGB, GL_HALF_FLOAT, 6},
    {"GL_RGBA16F", GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, 8},
    {"GL_R32F", GL_R32F, GL_RED, GL_FLOAT, 4},
    {"GL_RG32F", GL_RG32F, GL_RG, GL_FLOAT, 8},
    {"GL_RGB32F", GL_RGB32F, GL_RGB, GL_FLOAT, 12},
    {"GL_RGBA32F", GL_RGBA32F, GL_RGBA, GL_FLOAT, 16},
    {"GL_R8UI", GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, 1},
    {"GL_RG8UI", GL_RG8UI, GL_RG_INTEGER, GL_UNSIGNED_BYTE, 2},
    {"GL_RGBA8UI", GL_RGBA8UI, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, 4},
    {"GL_R16UI", GL_R16UI, GL_RED_INTEGER, GL_UNSIGNED_SHORT, 2},
    {"GL_RG16UI", GL_RG16UI, GL_RG_INTEGER, GL_UNSIGNED_SHORT, 4},
    {"GL_RGBA16UI", GL_RGBA16UI, GL_RGBA_INTEGER, GL_UNSIGNED_SHORT, 8},
    {"GL_R32UI", GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4},
    {"GL_RG32UI", GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, 8},
    {"GL_RGBA32UI", GL_RGBA32UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT, 16},
    {"GL_R8I", GL_R8I, GL_RED_INTEGER, GL_BYTE, 1},
    {"GL_RG8I", GL_RG8I, GL_RG_INTEGER, GL_BYTE, 2},
    {"GL_RGBA8I", GL_RGBA8I, GL_RGBA_INTEGER, GL_BYTE, 4},
    {"GL_R16I", GL_R16I, GL_RED_INTEGER, GL_SHORT, 2},
    {"GL_RG16I", GL_RG16I, GL_RG_INTEGER, GL_SHORT, 4},
    {"GL_RGBA16I", GL_RGBA16I, GL_RGBA_INTEGER, GL_SHORT, 8},
    {"GL_R32I", GL_R32I, GL_RED_INTEGER, GL_INT, 4},
    {"GL_RG32I", GL_RG32I, GL_RG_INTEGER, GL_INT, 8},
    {"GL_RGBA32I", GL_RGBA32I, GL_RGBA_INTEGER, GL_INT, 16},
    {"GL_RED", GL_RED, GL_RED, GL_UNSIGNED_BYTE, 1},
    {"GL_RG", GL_RG, GL_RG, GL_UNSIGNED_BYTE, 2},
    {"GL_RGB", GL_RGB, GL_RGB, GL_UNSIGNED_BYTE, 3},
    {"GL_RGBA", GL_RGBA, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    {"GL_SRGB8", GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE, 3},
    {"GL_SRGB8_ALPHA8", GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
    {"GL_R11F_G11F_B10F", GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV, 4},
    {"GL_RGB10_A2", GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV, 4},
    {"GL_RGB565", GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5, 2},
    {"GL_RGBA4", GL_RGBA4, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4, 2},
    {"GL_RGB5_A1", GL_RGB5_A1, GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1, 2},
    {"GL_DEPTH_COMPONENT", GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, 4},
    {"GL_DEPTH_COMPONENT16", GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, 2},
    {"GL_DEPTH_COMPONENT24", GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, 4},
    {"GL_DEPTH_COMPONENT32", GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, 4},
    {"GL_DEPTH_COMPONENT32F", GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, 4},
    {"GL_DEPTH_STENCIL", GL_DEPTH_STENCIL, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, 4},
    {"GL_DEPTH24_STENCIL8", GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, 4},
    {"GL_DEPTH32F_STENCIL8", GL_DEPTH32F_STENCIL8, GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV, 8},
};

}  // namespace

const Format* format_of(const Shape& shape) {
  const auto* const found = std::ranges::find(kFormats, shape.format, &Format::internal);
  if (found == std::end(kFormats)) return nullptr;
  // A format without a size may take it from the type of its upload.
  const auto* const typed = std::ranges::find_if(
      kFormats, [&](const Format& each) { return each.format == shape.format && each.type == shape.type; });
  return typed != std::end(kFormats) && typed->type != found->type ? typed : found;
}

int channels_of(const Shape& shape) {
  const Format* const known = format_of(shape);
  const std::uint32_t format = known != nullptr ? known->format : GL_RGBA;
  if (format == GL_RED || format == GL_RED_INTEGER) return 1;
  return format == GL_RG || format == GL_RG_INTEGER ? 2 : format == GL_RGB ? 3 : 4;
}

std::string text_of(const Shape& shape) {
  const auto& [width, height, depth] = shape.extent;
  if (height == 0) return width > 0 ? fmt::format("{} bytes", width) : "of an unknown size";
  std::string text = fmt::format("{}x{}", width, height) + (depth > 1 ? fmt::format("x{}", depth) : "");
  if (const Format* const format = format_of(shape)) return text + " " + format->name;
  return shape.format != 0 ? fmt::format("{} of format {:#x}", text, shape.format) : text + " pixels";
}

std::string name_of(const Label& label) {
  if (label.kind == nullptr) return "the state of a vertex array or a display list";
  return label.name != 0 ? fmt::format("{} {}", label.kind, label.name) : label.kind;
}

}  // namespace retrace::plan
