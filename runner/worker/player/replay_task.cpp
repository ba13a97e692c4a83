#include <future>

#include "base/json.hpp"
#include "player/fast_forward.hpp"
#include "player/late_errors.hpp"
#include "player/replay_run.hpp"
#include "player/worker_tasks.hpp"

namespace retrace {
namespace {

/// All that is found from the trace alone.
std::optional<Plan> prepare(ReplayTask& task) {
  std::optional<Plan> plan = plan_for(task);
  if (task.calls.empty())
    task.calls = {plan && plan->last_frame ? *plan->last_frame : find_frame_ends(task.trace).last(task.trace)};
  return plan;
}

/// Whether it got through. If not, `task` is what remains to be done, and `explanation` says why.
bool fast_forward(Caller& caller, Display& display, ReplayTask& task, const Plan& plan, Strings& explanation) {
  ReplayRun run(caller, display, task, &plan);
  try {
    run.play();
  } catch (const Error& error) {
    explanation = {fmt::format("The trace was replayed in full, since the fast-forward stopped: {}", error.what())};
    task = run.rest_of_task();
    return false;
  }
  ReplayReport report = run.report();
  report.fast_forwarded = true;
  if (task.explain) report.explanation = plan.explanation;
  caller.finish({{"type", "done"}, {"report", report}});
  return true;
}

}  // namespace

void run_replay_task(Caller& caller, const Json& request) {
  const auto libraries = request.value("libraries", Libraries());
  auto task = request.at("replay").get<ReplayTask>();
  // Loading the driver takes longer than reading most traces, so the two overlap.
  auto preparation = std::async(std::launch::async, [&] { return prepare(task); });
  Display display(libraries.egl, libraries.gl);
  const std::optional<Plan> plan = preparation.get();
  Strings explanation;
  if (plan && fast_forward(caller, display, task, *plan, explanation)) return;

  ReplayRun run(caller, display, task);
  const auto report = [&] {
    ReplayReport made = run.report();
    if (task.explain) made.explanation = explanation;
    return made;
  };
  try {
    run.play();
  } catch (const Error& error) {
    return caller.finish({{"type", "failed"}, {"message", error.what()}, {"report", report()}});
  }
  ReplayReport done = report();
  find_calls_of_late_errors(caller, display, task, done.messages);
  caller.finish({{"type", "done"}, {"report", done}});
}

}  // namespace retrace
