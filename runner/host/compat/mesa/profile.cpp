#include <algorithm>
#include <cmath>

#include "compat/mesa/steps.hpp"
#include "driver/formats/apitrace_tools.hpp"
#include "driver/whole_trace.hpp"

namespace retrace {
namespace {

using FrameTimes = std::vector<std::int64_t>;

std::int64_t piglit_loop_times(const ToolSettings& settings) {
  const std::string text = settings.piglit_setting("loop_times").value_or("150");
  const auto loops = parse_integer(text);
  if (!loops || *loops < 1) fail("PIGLIT_REPLAY_LOOP_TIMES (loop_times) must be 1 or more, not '{}'", text);
  return *loops;
}

/// piglit's own measure, so that a history of its figures goes on. Empty where it cannot be had.
FrameTimes times_by_eglretrace(const ReplayJob& job, const ToolSettings& settings, std::int64_t loops) {
  if (!settings.describe(kEglretrace).found || !job.driver.egl_library.empty() || !job.driver.remotes.empty())
    return {};
  Replay unused;
  Session session(job, unused);
  ToolRunner runner(session);
  return gpu_frame_times(runner, loops);
}

FrameTimes times_by_our_replayer(ReplayJob job) {
  fmt::print("[frame_times] eglretrace gives no GPU durations here; these are wall-clock times of the last frames\n");
  job.task = {.trace = job.task.trace, .spec = job.task.spec, .time_frames = true, .finish_frames = true};
  FrameTimes times;
  for (const double seconds : replay_aloud(job).report.frame_seconds) times.push_back(std::llround(seconds * 1e9));
  return times;
}

PiglitResult measure_frames(const PiglitOptions& options, const std::string& path, FrameTimes& times) {
  const PiglitResult result = crash_on_error([&] {
    const ReplayJob job = piglit_job_in_db(options, path);
    if (job.task.trace.extension() != ".trace") fail_at({job.task.trace}, "only .trace files can be profiled");
    require_whole_trace(job.task.trace);
    const ToolSettings settings(options.config);
    const std::int64_t loops = piglit_loop_times(settings);
    times = times_by_eglretrace(job, settings, loops);
    if (times.empty()) times = times_by_our_replayer(job);
    if (times.empty()) fail_at({job.task.trace}, "has no frame to time");
    times.erase(times.begin(), times.end() - std::min<std::int64_t>(loops, std::ssize(times)));
    return PiglitResult::pass;
  });
  fmt::print("[frame_times] {}\n", times.empty() ? "error" : std::to_string(times.size()));
  return result;
}

}  // namespace

PiglitResult piglit_profile_trace(const PiglitOptions& options, const std::string& path) {
  FrameTimes times;
  const PiglitResult result = measure_frames(options, path, times);
  const std::string list = times.empty() ? "null" : fmt::format("[{}]", fmt::join(times, ", "));
  print_piglit_line(path, "\"frame_times\": " + list, result);
  return result;
}

PiglitResult piglit_profile_yaml(const PiglitOptions& options, const fs::path& yaml) {
  return for_each_piglit_trace(options, yaml, ".trace",
                               [](const PiglitOptions& with_url, const std::string& path, const std::string&) {
                                 FrameTimes times;
                                 return measure_frames(with_url, path, times);
                               });
}

}  // namespace retrace
