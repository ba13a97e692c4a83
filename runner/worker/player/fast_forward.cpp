#include "player/fast_forward.hpp"

namespace retrace {

std::optional<Plan> plan_for(const ReplayTask& task) {
  if (!task.fast_forward || task.time_frames || task.single_thread) return std::nullopt;
  PlanRequest request{.trace = task.trace,
                      .targets = task.calls,
                      .snapshot_window = task.snapshot_window,
                      .width = task.width,
                      .height = task.height,
                      .whole_frame = task.list_draws,
                      .everything_from = task.leave_out};
  if (task.dump_after) request.everything_from.push_back(*task.dump_after);
  try {
    return cached_plan(request, task.plan_cache);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace retrace
