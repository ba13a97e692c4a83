#include "probe/frame_approach.hpp"

#include <array>

namespace retrace {
namespace {

struct LastCall : Observer {
  void after(const Step& step) override { number = step.call.number; }

  std::optional<CallNumber> number;
};

}  // namespace

Preparation prepare_for_frame(const Start& start, FrameBounds& bounds) {
  const ReplayTask& task = start.replay;
  Preparation found{outline_whole(task.trace, task.spec, start.frame.choice.call)};
  bounds = find_frame(task.trace, found.outline, start.frame.choice);
  found.outline.windows.drop_sizes_after(bounds.last);
  if (task.fast_forward && bounds.after) {
    PlanRequest request{task.trace, task.spec, found.outline, {bounds.last}};
    request.whole_frame = true;
    found.plan = cached_plan(request, task.plan_cache);
  }
  return found;
}

CallStore approach_frame(Player& player, const FrameBounds& bounds, Observer& on_the_way) {
  LastCall last;
  player.play(std::array<Observer*, 2>{&on_the_way, &last}, [&] { return last.number == bounds.after; });
  player.drop_plan();
  CallStore store;
  while (store.calls().empty() || store.calls().back().number != bounds.last) {
    const Call* call = player.reader().next();
    if (call == nullptr) fail_at({.file = player.task().trace}, "changed while it was being replayed");
    store.add(*call);
  }
  return store;
}

}  // namespace retrace
