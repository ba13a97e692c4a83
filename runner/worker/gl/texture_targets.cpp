#include "gl/texture_targets.hpp"

#include "gl/messages.hpp"

namespace retrace {

GLuint texture_bound_to(GLenum target) {
  const bool is_face = target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
  for (const auto& [candidate, binding] : kTextureTargets) {
    if (candidate == (is_face ? GL_TEXTURE_CUBE_MAP : target)) return get_integer(binding);
  }
  return 0;
}

GLenum bind_texture(GLuint texture, Restorer& restorer) {
  if (glIsTexture(texture) == GL_FALSE) return 0;
  // Before GL 4.5 no query tells a texture's target, but binding it to another is an error.
  for (const auto& [candidate, binding] : kTextureTargets) {
    const GLint before = get_integer(binding);
    take_gl_errors();
    glBindTexture(candidate, texture);
    if (take_gl_errors()) continue;
    restorer.at_end([target = candidate, before] { glBindTexture(target, before); });
    return candidate;
  }
  return 0;
}

TextureLevel level_of(GLenum target, GLint level) {
  const auto setting = [&](GLenum name) {
    GLint value = 0;
    glGetTexLevelParameteriv(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : target, level, name,
                             &value);
    return value;
  };
  if (setting(GL_TEXTURE_WIDTH) == 0) return {level};
  return {level,
          setting(GL_TEXTURE_WIDTH),
          setting(GL_TEXTURE_HEIGHT),
          setting(GL_TEXTURE_DEPTH),
          setting(GL_TEXTURE_SAMPLES),
          static_cast<GLenum>(setting(GL_TEXTURE_INTERNAL_FORMAT))};
}

std::vector<TextureLevel> levels_of(GLenum target) {
  constexpr GLint kMostLevels = 16;
  std::vector<TextureLevel> levels;
  for (GLint level = 0; level < kMostLevels; ++level) {
    if (const TextureLevel image = level_of(target, level); image.width > 0) levels.push_back(image);
  }
  return levels;
}

}  // namespace retrace
