#pragma once

#include "base/json_fwd.hpp"
#include "probe/look.hpp"

// The answers of docs/frame-server-api.md that are not views.

namespace retrace {

// frame_outline.cpp
Json renders_answer(LiveFrame& frame);
Json calls_answer(LiveFrame& frame, const FrameRender& render);

// render_state.cpp
Json shaders_answer(LiveFrame& frame, const DrawChoice& choice, const Experiments& experiments);
Json state_answer(LiveFrame& frame, const DrawChoice& choice, const Experiments& experiments);

// fixed_function_state.cpp. Both are empty for a context without fixed function.
using UnitTargets = std::set<std::pair<GLint, GLenum>>;
UnitTargets enabled_textures(const Features& features);
Json fixed_function_json(const Features& features);

// texture_image.cpp
struct TextureRequest {
  int unit = 0;
  std::string target;  ///< Such as "GL_TEXTURE_2D"; empty takes the first that has a texture.
  int level = 0;
  int layer = 0;
};
Pixels texture_pixels(LiveFrame& frame, const DrawChoice& choice, const TextureRequest& request,
                      const Experiments& experiments);

// pixel_history.cpp
Json pixel_answer(LiveFrame& frame, const FrameRender& render, const std::string& attachment, int x, int y,
                  const Experiments& experiments);

// metrics.cpp
Json metrics_answer(LiveFrame& frame, const Experiments& experiments);

// driver_ir.cpp. It shows something only in a process whose environment makes the driver print.
Json ir_answer(LiveFrame& frame, const FrameRender& render, const Experiments& experiments);

}  // namespace retrace
