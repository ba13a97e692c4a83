#include <future>

#include "base/json.hpp"
#include "worker/replay_run.hpp"
#include "worker/worker_tasks.hpp"

namespace retrace {

void run_replay_task(Caller& caller, const Json& request) {
  const auto libraries = request.value("libraries", Libraries());
  auto task = request.at("replay").get<ReplayTask>();
  // Loading the driver takes longer than reading most traces, so the two overlap.
  std::future<CallNumber> last_frame;
  if (task.calls.empty()) {
    last_frame = std::async(std::launch::async, [&] { return find_frame_ends(task.trace).last(task.trace); });
  }
  Display display(libraries.egl, libraries.gl);
  if (last_frame.valid()) task.calls = {last_frame.get()};

  ReplayRun run(caller, display, task);
  try {
    run.play();
  } catch (const Error& error) {
    return caller.finish({{"type", "failed"}, {"message", error.what()}, {"report", run.report()}});
  }
  caller.finish({{"type", "done"}, {"report", run.report()}});
}

}  // namespace retrace
