#include "gl/enum_names.hpp"
#include "gl/readback.hpp"
#include "gl/texture_targets.hpp"
#include "probe/answers.hpp"
#include "probe/buffer_texture.hpp"
#include "probe/texture_sampling.hpp"

namespace retrace {
namespace {

bool has_layers(GLenum target) {
  return target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY || target == GL_TEXTURE_CUBE_MAP_ARRAY ||
         target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY;
}

/// `image` is the target, or a face of it.
std::optional<Pixels> read_as_attachment(LiveFrame& frame, GLenum image, const TextureRequest& request) {
  const GLuint texture = texture_bound_to(image);
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  Restorer restorer;
  restorer.at_end([=] { glDeleteFramebuffers(1, &framebuffer); });
  const ReadBinding binding(frame.context().features, framebuffer);
  const auto attach = [&](GLenum point, GLuint name) {
    has_layers(image) ? glFramebufferTextureLayer(binding.target(), point, name, request.level, request.layer)
                      : glFramebufferTexture2D(binding.target(), point, image, name, request.level);
  };
  for (const GLenum point : {GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT}) {
    attach(point, texture);
    const auto targets = targets_of(frame.windows().current(), framebuffer);
    if (!targets.empty() && glCheckFramebufferStatus(binding.target()) == GL_FRAMEBUFFER_COMPLETE) {
      return read_target(frame.windows(), targets[0]);
    }
    attach(point, 0);
  }
  return std::nullopt;
}

/// Desktop GL also reads what cannot be drawn to, such as compressed textures.
Pixels download(const Features& features, GLenum image, const TextureLevel& level, int layer) {
  const OptionalWork work("download textures");
  Restorer restorer;
  use_plain_packing(features, restorer);
  const std::size_t size = std::size_t{4} * level.width * level.height;
  std::vector<std::uint8_t> layers(size * std::max(level.depth, 1));
  take_gl_errors();
  glGetTexImage(image, level.level, GL_RGBA, GL_UNSIGNED_BYTE, layers.data());
  if (take_gl_errors()) fail("the driver refuses to read a texture of format {}", enum_name(level.internal_format));
  const auto first = layers.begin() + static_cast<std::ptrdiff_t>(has_layers(image) ? size * layer : 0);
  return {.width = level.width, .height = level.height, .data = {first, first + static_cast<std::ptrdiff_t>(size)}};
}

}  // namespace

Pixels texture_pixels(LiveFrame& frame, const DrawChoice& choice, const TextureRequest& request,
                      const Experiments& experiments) {
  Pixels pixels;
  look_at(frame, choice, experiments, [&](const NextDraw&) {
    Restorer restorer;
    restorer.set(GL_ACTIVE_TEXTURE, GL_TEXTURE0 + request.unit, glActiveTexture);
    const bool has_unit = get_integer(GL_ACTIVE_TEXTURE) == GL_TEXTURE0 + request.unit;
    for (const auto& [target, binding] : kTextureTargets) {
      const TextureLevel level = level_of(target, request.level);
      const int layers = target == GL_TEXTURE_CUBE_MAP ? 6 : has_layers(target) ? level.depth : 1;
      const bool is_wanted = request.target.empty() || request.target == enum_name(target);
      if (!has_unit || !is_wanted || level.width == 0 || request.layer >= layers) continue;
      if (target == GL_TEXTURE_BUFFER) {
        pixels = read_buffer_texture(level);
        return;
      }
      const GLenum image = target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + request.layer : target;
      auto attached = read_as_attachment(frame, image, request);
      const Features& features = frame.context().features;
      pixels = attached              ? std::move(*attached)
               : features.profile.es ? sample_texture(frame.windows(), target, level, request.layer)
                                     : download(features, image, level, request.layer);
      return;
    }
  });
  if (pixels.data.empty()) {
    throw NotFound(fmt::format("unit {} has no texture with a level {} and a layer {}", request.unit, request.level,
                               request.layer));
  }
  return pixels;
}

}  // namespace retrace
