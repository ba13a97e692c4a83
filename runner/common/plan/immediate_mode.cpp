#include "plan/immediate_mode.hpp"

namespace retrace::plan::immediate_mode {

void enter(Tracker& tracker) {
  Context& context = tracker.context();
  tracker.flow.end_step();
  if (context.values_of_frame || !context.has_immediate_mode || tracker.goes_by_the_book()) return;
  context.values_of_frame.emplace();
  tracker.flow.reads(context.state).replaces(context.frame_calls).end_step();
}

void set_value(Tracker& tracker, Cell value, std::optional<Cell> source) {
  enter(tracker);
  // A list's value may pass one that the driver still buffers, so it hides only those of lists.
  if (tracker.is_in_list()) value = tracker.flow.part(value, {kListKey});
  if (auto& values = tracker.context().values_of_frame) values->insert(tracker.in_scope(value));
  // On its own, such a call draws nothing and is cheap.
  if (!tracker.primitive && tracker.list_depth == 0 && !tracker.goes_by_the_book()) tracker.flow.must_run();
  if (source) tracker.flow.reads(*source);
  tracker.sets(value).end_step();
}

void end_call(Tracker& tracker) {
  if (!tracker.context().values_of_frame) return;
  tracker.flow.end_step();
  tracker.flow.changes(tracker.context().frame_calls);
}

void end_frame(Tracker& tracker) {
  Context& context = tracker.context();
  // The definition of a display list runs as a whole or not at all.
  if (!context.values_of_frame || context.compilation) return;
  tracker.flow.end_step();
  tracker.flow.reads(context.frame_calls);
  for (const Cell value : *context.values_of_frame) tracker.flow.changes(value);
  tracker.flow.end_step();
  context.values_of_frame.reset();
}

}  // namespace retrace::plan::immediate_mode
