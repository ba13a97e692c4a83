#include "driver/formats/tool_runner.hpp"

#include <utility>

#include "driver/driver_environment.hpp"
#include "driver/driver_run.hpp"
#include "driver/vulkan.hpp"

namespace retrace {

ToolRunner::ToolRunner(Session& session) : session_(session), settings_(session.job().piglit_conf) {
  const ReplayJob& job = session.job();
  const auto refuse = [&](bool asked, std::string_view what) {
    if (asked) fail_at({job.task.trace}, "an outside tool replays this trace, and it cannot {}", what);
  };
  refuse(!job.driver.egl_library.empty(), "load another GL library than the system's");
  refuse(job.driver.verify || !job.driver.proof.thread_suffixes.empty(), "run in the lane " + job.driver.lane);
  refuse(!job.task.leave_out.empty(), "leave calls out");
  refuse(job.task.dump_after.has_value(), "dump attachments");
  refuse(job.task.time_frames, "time frames");
}

std::string ToolRunner::trace() const { return fs::absolute(session_.job().task.trace); }

Strings ToolRunner::command(const OutsideTool& tool) const {
  Strings words = settings_.command(tool);
  if (const Tool facts = settings_.describe(tool); !facts.found) {
    fail("there is no program {}, which {}: {}", words.front(), facts.purpose, facts.install_hint);
  }
  return words;
}

std::optional<std::string> ToolRunner::variable(const std::string& name) const {
  return value_in(session_.driver().environment(), name);
}

void ToolRunner::provide_display() {
  if (!display_ && !variable("DISPLAY") && !variable("WAYLAND_DISPLAY")) display_.emplace();
}

std::string ToolRunner::run(Strings command, const Strings& arguments, Environment environment) {
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (display_) environment.merge(display_->environment());
  return session_.run_tool({.command = std::move(command), .environment = std::move(environment)}, {});
}

std::string ToolRunner::run_on_vulkan(Strings command, const Strings& arguments) {
  Environment environment = {{"VK_LOADER_DEBUG", variable("VK_LOADER_DEBUG")}};
  report_opened_devices(environment);
  std::string output = run(std::move(command), arguments, std::move(environment));
  const LogFindings findings = session_.driver().log().findings();
  for (const auto& [device, library] : findings.opened_devices()) prove_vulkan_device(device);
  return output;
}

void ToolRunner::prove_vulkan_device(const std::string& device) {
  const std::string chosen = session_.device();
  if (!chosen.empty() && device != chosen)
    fail("the replay ran on the Vulkan device '{}', not on '{}'", device, chosen);
  session_.result().report.driver = {.renderer = device, .api = "Vulkan"};
}

}  // namespace retrace
