#pragma once

#include "gl/pixels.hpp"
#include "gl/texture_targets.hpp"
#include "gl/windows.hpp"

namespace retrace {

/// A level of the texture that the active unit has on `target`, as a shader sees it. That is the only way in which
/// OpenGL ES shows what cannot be drawn to, such as a compressed texture. It leaves the state as it finds it.
Pixels sample_texture(Windows& windows, GLenum target, const TextureLevel& level, int layer);

}  // namespace retrace
