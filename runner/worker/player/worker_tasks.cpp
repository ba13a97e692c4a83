#include "player/worker_tasks.hpp"

#include <cstdio>

#include "base/json.hpp"
#include "player/vulkan_devices.hpp"

namespace retrace {
namespace {

void run_task(Caller& caller, const Json& request) {
  const auto task = request.at("task").get<std::string>();
  if (task == "replay") return run_replay_task(caller, request);
  if (task == "frame") return run_frame_task(caller, request);
  if (task == "bisect") return run_bisect_task(caller, request);
  if (task == "identify") return run_identify_task(caller, request);
  if (task == "devices") return caller.finish({{"type", "done"}, {"vulkan", list_vulkan_devices()}});
  fail("this retrace-worker has no task '{}': it is of another version than its caller", task);
}

}  // namespace

int serve_caller() {
  try {
    // What the driver prints must be in the log by the time that the caller reads it.
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    Caller caller;
    try {
      if (Json request; caller.receive(request)) run_task(caller, request);
    } catch (const std::exception& error) {
      caller.finish({{"type", "failed"}, {"message", error.what()}, {"report", ReplayReport()}});
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "retrace-worker: %s\n", error.what());
    return 2;
  }
}

}  // namespace retrace
