// The half of DriverRun that proves who answered, and in which mode.
#include "driver/devices.hpp"
#include "driver/driver_run.hpp"
#include "driver/mesa.hpp"

namespace retrace {
namespace {

bool holds_in_any_case(const std::string& text, const std::string& part) {
  return contains(to_lower(text), to_lower(part));
}

}  // namespace

void DriverRun::prove_renderer(const DriverFacts& facts) {
  const std::string& renderer = facts.renderer;
  const auto refuse_renderer = [&](const std::string& reason, const std::string& hint = "") {
    fail("another driver answered for {} in the {} lane: the renderer '{}' {}{}{}", driver_.backend, driver_.lane,
         renderer, reason, hint.empty() ? "" : "; ", hint);
  };
  const std::string device_name = driver_.proof.vulkan_device ? device() : egl_device_name_;
  for (const std::string& text : driver_.proof.renderer_has) {
    if (!holds_in_any_case(renderer, text)) refuse_renderer("lacks '" + text + "'", driver_.install_hint);
  }
  for (const std::string& text : driver_.proof.renderer_lacks) {
    if (holds_in_any_case(renderer, text)) refuse_renderer("holds '" + text + "'");
  }
  if (!names_device(renderer, device_name)) refuse_renderer("does not name the device '" + device_name + "'");
  for (const Environment* environment : {&host_environment(), &driver_.environment}) {
    if (const auto reason = other_than_named(driver_, *environment, renderer)) refuse_renderer(*reason);
  }
  if (runs_on_cpu(renderer)) refuse_unwanted_software(renderer);
  prove_expected(facts);
  renderer_proven_ = true;
}

void DriverRun::prove_expected(const DriverFacts& facts) const {
  const std::string& text = driver_.expected_renderer;
  if (holds_in_any_case(facts.renderer, text) || holds_in_any_case(facts.version, text)) return;
  fail(
      "another driver answered for {}: neither the renderer '{}' nor the version '{}' holds '{}', which "
      "--expect-renderer asks for",
      driver_.backend, facts.renderer, facts.version, text);
}

void DriverRun::refuse_unwanted_software(const std::string& renderer) const {
  if (software_is_wanted_ || machine_.gpu().empty()) return;
  fail(
      "the software renderer '{}' answered for {}, although {} has a GPU ({}); check its driver and your "
      "access to it, or ask for software with LIBGL_ALWAYS_SOFTWARE=1 or `software_drivers: true`",
      renderer, driver_.backend, machine_.is_remote() ? "the remote" : "this machine", machine_.gpu());
}

void DriverRun::note_process(const ProcessFacts& process) {
  prove_mesa_libraries(machine_, driver_, process.libraries);
  for (const std::string& name : process.threads) {
    std::erase_if(unseen_threads_, [&](const std::string& suffix) { return name.ends_with(suffix); });
  }
}

void DriverRun::prove_vulkan(const LogFindings& findings) {
  if (driver_.proof.opens_vulkan && findings.opened_devices().empty()) {
    fail("another driver answered for {}: {} opened no Vulkan device", driver_.backend, driver_.egl_library);
  }
  for (const auto& [name, library] : findings.opened_devices()) {
    if (name != device()) fail("the replay opened the Vulkan device '{}', not '{}'", name, device());
    prove_vulkan_library(machine_, driver_, library);
  }
  if (driver_.verify && !findings.validation_was_live()) refuse("the Vulkan validation layer did not announce itself");
}

void DriverRun::prove_mode() {
  if (driver_.helper) {
    if (!renderer_proven_) refuse("nothing shows that the replayer used the helper");
    machine_.ask(machine::ProveHelper());
  }
  if (!renderer_proven_) prove_expected({.renderer = device()});  // A Vulkan capture has no GL strings.
  if (const auto line = forbidden_line()) fail("{}", *line);
  const LogFindings findings = log_.findings();
  for (const std::string& text : driver_.proof.log_has) {
    if (findings.line_with(text) == nullptr) refuse("the driver's log lacks '" + text + "'");
  }
  for (const std::string& file : driver_.proof.log_files) {
    if (findings.line_with(LogFiles::heading(file)) == nullptr) refuse("the driver wrote no " + file);
  }
  if (driver_.uses_vulkan) prove_vulkan(findings);
  // It comes last, since a row may be skipped for it.
  if (!unseen_threads_.empty()) {
    throw NoDriverThread({}, refusal("the worker had no thread whose name ends in '" + unseen_threads_[0] + "'"));
  }
}

std::string DriverRun::refusal(const std::string& reason) const {
  return fmt::format("the {} lane of {} did not run in its mode: {}", driver_.lane, driver_.backend, reason);
}

void DriverRun::refuse(const std::string& reason) const { fail("{}", refusal(reason)); }

std::optional<std::string> DriverRun::forbidden_line() {
  const LogFindings findings = log_.findings();
  for (const std::string& text : driver_.proof.log_lacks) {
    if (const std::string* line = findings.line_with(text)) {
      return fmt::format("the driver's log holds '{}': {}", text, line->substr(0, 500));
    }
  }
  return std::nullopt;
}

}  // namespace retrace
