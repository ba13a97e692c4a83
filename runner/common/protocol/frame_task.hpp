#pragma once

#include <optional>

#include "protocol/tasks.hpp"

// The "frame" task keeps one frame alive. Its first packet also holds "replay", a ReplayTask of which the trace, the
// window, coherent_as_flush and the fast-forward count, and "frame", a FrameChoice. The worker answers with
// {"type": "answer", "answer": the frame's facts}, and then takes questions until the channel closes:
//
//   {"type": "question", "what", "render", "parameters", "experiments"}
//
// "what" is the last word of a route of docs/frame-server-api.md, or "try" for the last of the experiments.
// Each gets {"type": "answer", "answer", "fallback"} with an image where it asks for one, or {"type": "refused",
// "kind", "message"} with one of that page's kinds. {"type": "cancel"} ends the question in hand, if there is one.

namespace retrace {

/// With neither, the last frame.
struct FrameChoice {
  std::optional<CallNumber> call;
  std::optional<std::size_t> frame;
};
RETRACE_JSON_DECLARE(FrameChoice);

}  // namespace retrace
