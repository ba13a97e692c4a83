#pragma once

#include "base/json_fwd.hpp"
#include "probe/live_frame.hpp"

namespace retrace {

/// Answers one question of protocol/frame_task.hpp, with JSON or else in `image`.
Json answer_question(LiveFrame& frame, const Json& question, Image& image);

}  // namespace retrace
