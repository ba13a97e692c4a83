#pragma once

#include "base/json_fwd.hpp"
#include "probe/live_frame.hpp"

namespace retrace {

/// Answers with JSON, or else in `image`.
Json answer_question(LiveFrame& frame, const Question& question, Image& image);

}  // namespace retrace
