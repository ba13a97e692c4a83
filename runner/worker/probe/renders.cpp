#include "probe/renders.hpp"

namespace retrace {
namespace {

/// The position of the thread's next call of that name; the last position if the frame has none.
std::size_t position_of_next(const std::vector<Call>& calls, std::size_t from, std::string_view name) {
  std::size_t position = from;
  while (position + 1 < calls.size() &&
         (calls[position].name() != name || calls[position].thread != calls[from].thread)) {
    ++position;
  }
  return position;
}

}  // namespace

void follow_markers(const Call& call, Strings& groups) {
  const std::string& name = call.name();
  if (name.starts_with("glPushDebugGroup") || name == "glPushGroupMarkerEXT") {
    groups.emplace_back(call[call.arguments.size() - 1].bytes());
  } else if ((name.starts_with("glPopDebugGroup") || name == "glPopGroupMarkerEXT") && !groups.empty()) {
    groups.pop_back();
  }
}

std::vector<FrameRender> find_renders(const std::vector<Call>& calls) {
  std::vector<FrameRender> renders;
  Strings groups;
  for (std::size_t position = 0; position < calls.size(); ++position) {
    const Call& call = calls[position];
    const std::string& name = call.name();
    follow_markers(call, groups);
    FrameRender render{.index = renders.size(), .first = position, .last = position, .groups = groups};
    if (name == "glBegin" || name == "glNewList") {
      render.last = position = position_of_next(calls, position, name == "glBegin" ? "glEnd" : "glEndList");
      if (name == "glNewList" && call[1].integer() != GL_COMPILE_AND_EXECUTE) continue;
    } else {
      const Function* function = find_function(name);
      if (function == nullptr || function->render == Render::none) continue;
      render.kind = function->render;
    }
    render.leaves_state = render.last != render.first || name.starts_with("glCallList") || name == "glBitmap";
    renders.push_back(std::move(render));
  }
  return renders;
}

}  // namespace retrace
