#include "probe/frame_renders.hpp"

namespace retrace {

std::vector<FrameRender> find_renders(std::span<const Call> calls, bool crashes) {
  std::vector<FrameRender> renders;
  RenderTracker tracker;
  Strings groups;
  bool is_open = false;  // What other threads do meanwhile counts as part of the render.
  for (std::size_t position = 0; position < calls.size(); ++position) {
    const Call& call = calls[position];
    const RenderPart part = tracker.follow(call);
    if (!is_open) follow_markers(call, groups);
    if (!is_open && !part.starts) continue;
    if (!is_open) {
      const bool leaves_state = !part.ends || call.name().starts_with("glCallList") || call.name() == "glBitmap";
      renders.push_back({renders.size(), position, position, part.kind, leaves_state, groups});
    }
    renders.back().last = position;
    is_open = !part.ends || call.thread != calls[renders.back().first].thread;
  }
  if (!crashes) return renders;
  const std::size_t last = calls.size() - 1;
  if (renders.empty() || renders.back().last != last)
    renders.push_back({renders.size(), last, last, Render::none, false, groups});
  renders.back().crashes = true;
  return renders;
}

}  // namespace retrace
