#include "plan/textures.hpp"

#include <algorithm>

namespace retrace::plan {

bool is_proxy(std::int64_t target) {
  constexpr std::int64_t kProxies[] = {GL_PROXY_TEXTURE_1D,
                                       GL_PROXY_TEXTURE_2D,
                                       GL_PROXY_TEXTURE_3D,
                                       GL_PROXY_TEXTURE_1D_ARRAY,
                                       GL_PROXY_TEXTURE_2D_ARRAY,
                                       GL_PROXY_TEXTURE_RECTANGLE,
                                       GL_PROXY_TEXTURE_CUBE_MAP,
                                       GL_PROXY_TEXTURE_CUBE_MAP_ARRAY,
                                       GL_PROXY_TEXTURE_2D_MULTISAMPLE,
                                       GL_PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY};
  return std::ranges::count(kProxies, target) > 0;
}

Ref<Texture> texture_of(Tracker& tracker, const GlCall& call) {
  if (call.has("texture")) {
    Ref<Texture> texture = tracker.texture(call.get("texture"));
    if (!texture || texture->target == 0) throw Untrackable{"it names no texture that was bound or created"};
    return texture;
  }
  const Context& context = tracker.context();
  const TextureBinding& binding = texture_binding(
      tracker, context.attributes.active_unit, face_of(call.get("target")) ? GL_TEXTURE_CUBE_MAP : call.get("target"));
  tracker.flow.needs(context.active_unit).needs(binding.cell);
  return binding.texture;
}

Extent extent_in(const GlCall& call) {
  return {call.get_int("width"), call.get_int("height", 1), call.get_int("depth", 1)};
}

Extent halved(const Extent& extent, std::uint32_t target) {
  const auto half = [](std::int64_t side) { return side > 1 ? side / 2 : side; };
  return {half(extent.width), target == GL_TEXTURE_1D_ARRAY ? extent.height : half(extent.height),
          target == GL_TEXTURE_3D ? half(extent.depth) : extent.depth};
}

void shape_levels(Texture& texture, std::int64_t first, std::int64_t last, Shape shape) {
  for (std::int64_t level = first; level <= last; ++level, shape.extent = halved(shape.extent, texture.target))
    for (int face = 0; face < (texture.target == GL_TEXTURE_CUBE_MAP ? 6 : 1); ++face)
      texture.shape_of[{level, face}] = shape;
}

}  // namespace retrace::plan
