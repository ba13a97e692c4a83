#pragma once

#include <epoxy/gl.h>

#include <algorithm>

#include "plan/context.hpp"

namespace retrace::plan {

struct CapabilityFacts {
  std::int64_t capability;
  std::uint32_t bit;
  std::uint32_t group;  ///< The bit of glPushAttrib that saves it, as GL_ENABLE_BIT then does too.
};
inline constexpr CapabilityFacts kCapabilities[] = {
    {GL_SCISSOR_TEST, kScissorTest, GL_SCISSOR_BIT},
    {GL_DEPTH_TEST, kDepthTest, GL_DEPTH_BUFFER_BIT},
    {GL_STENCIL_TEST, kStencilTest, GL_STENCIL_BUFFER_BIT},
    {GL_RASTERIZER_DISCARD, kDiscard, 0},
    {GL_BLEND, kBlend, GL_COLOR_BUFFER_BIT},
    {GL_CULL_FACE, kCull, GL_POLYGON_BIT},
    {GL_COLOR_MATERIAL, kColourMaterial, GL_LIGHTING_BIT},
};

/// Whether each texture unit has a switch of its own for it.
inline bool belongs_to_unit(std::int64_t capability) {
  constexpr std::int64_t kOfUnit[] = {GL_TEXTURE_1D,       GL_TEXTURE_2D,         GL_TEXTURE_3D,
                                      GL_TEXTURE_CUBE_MAP, GL_TEXTURE_RECTANGLE,  GL_TEXTURE_EXTERNAL_OES,
                                      GL_TEXTURE_GEN_S,    GL_TEXTURE_GEN_T,      GL_TEXTURE_GEN_R,
                                      GL_TEXTURE_GEN_Q,    GL_TEXTURE_GEN_STR_OES};
  return std::ranges::count(kOfUnit, capability) > 0;
}

inline std::optional<std::int64_t> face_of(std::int64_t target) {
  if (target < GL_TEXTURE_CUBE_MAP_POSITIVE_X || target > GL_TEXTURE_CUBE_MAP_NEGATIVE_Z) return std::nullopt;
  return target - GL_TEXTURE_CUBE_MAP_POSITIVE_X;
}

inline bool biases_levels(std::int64_t parameter) {
  return parameter == GL_TEXTURE_LOD_BIAS || parameter == GL_TEXTURE_MIN_LOD || parameter == GL_TEXTURE_MAX_LOD;
}

inline bool has_layers(std::uint32_t target) {
  return target == GL_TEXTURE_CUBE_MAP || target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY ||
         target == GL_TEXTURE_1D_ARRAY || target == GL_TEXTURE_CUBE_MAP_ARRAY ||
         target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
}

inline Content content_of(std::int64_t internal_format) {
  switch (internal_format) {
    case GL_DEPTH_STENCIL:
    case GL_DEPTH24_STENCIL8:
    case GL_DEPTH32F_STENCIL8:
    case GL_DEPTH32F_STENCIL8_NV:
      return Content::depth_and_stencil;
    case GL_DEPTH_COMPONENT:
    case GL_DEPTH_COMPONENT16:
    case GL_DEPTH_COMPONENT24:
    case GL_DEPTH_COMPONENT32:
    case GL_DEPTH_COMPONENT32F:
    case GL_DEPTH_COMPONENT32F_NV:
    case GL_STENCIL_INDEX:
    case GL_STENCIL_INDEX1:
    case GL_STENCIL_INDEX4:
    case GL_STENCIL_INDEX8:
    case GL_STENCIL_INDEX16:
      return Content::depth_or_stencil;
    default:
      return Content::colour;
  }
}

}  // namespace retrace::plan
