#pragma once

#include <utility>
#include <vector>

#include "gl/restorer.hpp"

namespace retrace {

/// Each target with the query for its binding, the commonest first.
inline constexpr std::pair<GLenum, GLenum> kTextureTargets[] = {
    {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE},
    {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
    {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
    {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE},
    {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY},
    {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY},
    {GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D},
    {GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER},
};

struct TextureLevel {
  GLint level = 0;
  GLint width = 0;  ///< 0 where the texture has no such level.
  GLint height = 0;
  GLint depth = 0;
  GLint samples = 0;
  GLenum internal_format = 0;

  bool operator==(const TextureLevel&) const = default;
};

// These may raise GL errors, so they need an OwnCalls around them.

/// The real texture on the active unit. `target` may be a face of a cube map.
GLuint texture_bound_to(GLenum target);

/// Binds a texture until `restorer` ends, and returns its target; 0 if there is no such texture.
GLenum bind_texture(GLuint texture, Restorer& restorer);

/// Of the texture that is bound to `target`; for a cube map, of its first face.
TextureLevel level_of(GLenum target, GLint level);
std::vector<TextureLevel> levels_of(GLenum target);

}  // namespace retrace
