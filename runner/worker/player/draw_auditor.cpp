#include "player/draw_auditor.hpp"

#include <algorithm>
#include <utility>

namespace retrace {
namespace {

/// The other calls between glBegin and glEnd set values that later draws inherit.
bool emits_vertex(const std::string& name) {
  constexpr const char* kStarts[] = {"glVertex2",      "glVertex3",   "glVertex4",
                                     "glArrayElement", "glEvalCoord", "glEvalPoint"};
  return std::ranges::any_of(kStarts, [&](const char* start) { return name.starts_with(start); });
}

}  // namespace

void DrawAuditor::before(Step& step) {
  const Call& call = step.call;
  if (std::exchange(follows_swap_, step.is_swap)) draws_.clear();
  if (step.render.kind != Render::draw) return;
  if (step.render.starts) {
    if (call.name() != "glNewList") draws_.push_back(call.number);
    is_left_out_ = std::ranges::count(task_.leave_out, call.number) > 0;
  }
  step.is_skipped = is_left_out_ && (step.render.starts || step.render.ends || emits_vertex(call.name()));
}

}  // namespace retrace
