#pragma once

#include "gl/pixels.hpp"
#include "gl/texture_targets.hpp"

namespace retrace {

/// The texels of the buffer texture on the active unit, in rows of 256 from the top left.
Pixels read_buffer_texture(const TextureLevel& level);

}  // namespace retrace
