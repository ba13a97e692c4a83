#include "driver/driver_run.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "driver/driver_environment.hpp"
#include "driver/vulkan.hpp"

namespace retrace {
namespace {

constexpr std::string_view kLogFolderMark = "{logs}";

Strings texts_sought_by(const Proof& proof) {
  Strings texts = proof.log_has;
  texts.insert(texts.end(), proof.log_lacks.begin(), proof.log_lacks.end());
  return texts;
}

bool machine_has_gpu() {
  return std::ranges::any_of(Strings{"/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/kgsl-3d0", "/dev/mali0"},
                             [](const std::string& node) { return ::access(node.c_str(), F_OK) == 0; });
}

bool asks_for_software(const Environment& environment) {
  return contains(Strings{"1", "true", "yes", "y"},
                  to_lower(value_in(environment, "LIBGL_ALWAYS_SOFTWARE").value_or("")));
}

/// Some switches are for ANGLE only, and it takes a context to learn whether ANGLE is there.
Driver with_angle_switches(Driver driver) {
  constexpr Seconds kLimit{120};
  Environment switches = std::exchange(driver.angle_environment, {});
  if (!switches.empty() && contains(DriverRun(driver).identify(Deadline(kLimit)).renderer, "ANGLE")) {
    driver.environment.merge(switches);
  }
  return driver;
}

}  // namespace

DriverRun::DriverRun(Driver driver, const fs::path& log_file)
    : driver_(with_angle_switches(std::move(driver))),
      log_(log_file, texts_sought_by(driver_.proof)),
      unseen_threads_(driver_.proof.thread_suffixes) {
  for (const fs::path& library : {driver_.egl_library, driver_.gl_library}) {
    if (library.has_parent_path()) open_for_reading(library);
  }
  if (driver_.follows_environment) inherit_driver_choice(driver_);
  shield_from_caller(driver_.environment);
  if (driver_.helper) shield_from_caller(driver_.helper->environment);
  expand_log_folder();
  if (driver_.uses_vulkan) prepare_vulkan();
  if (driver_.helper) helper_.emplace(*driver_.helper, log_);
}

void DriverRun::expand_log_folder() {
  const auto expand = [this](std::string& text) {
    const std::size_t mark = text.find(kLogFolderMark);
    if (mark == std::string::npos) return;
    if (!folder_) {
      log_folder_ = folder_.emplace() / "logs";
      make_folder(log_folder_);
    }
    text.replace(mark, kLogFolderMark.size(), log_folder_.native());
  };
  const auto expand_values = [&](Environment& environment) {
    for (auto& [name, value] : environment) {
      if (value) expand(*value);
    }
  };
  expand_values(driver_.environment);
  if (!driver_.helper) return;
  expand_values(driver_.helper->environment);
  std::ranges::for_each(driver_.helper->command, expand);
  std::string socket = driver_.helper->socket;
  expand(socket);
  driver_.helper->socket = socket;
}

void DriverRun::prepare_vulkan() {
  Environment& environment = driver_.helper ? driver_.helper->environment : driver_.environment;
  const bool zink = value_in(environment, "GALLIUM_DRIVER") == "zink";
  if (zink && driver_.device.empty() && !driver_.verify && !driver_.helper && !machine_has_gpu()) {
    // Zink can only take the first CPU device here, so the replay need not wait for the list.
    environment["LIBGL_ALWAYS_SOFTWARE"] = "1";
    device_ =
        std::async(std::launch::async, [environment] { return choose_device(list_vulkan(environment), {}, true); });
    return;
  }
  const VulkanFacts vulkan = list_vulkan(environment);
  std::promise<VulkanDevice> chosen;
  chosen.set_value(choose_device(vulkan, driver_.device, zink && asks_for_software(environment)));
  device_ = chosen.get_future();
  select_device(device_.get(), environment);
  if (driver_.verify) enable_validation(vulkan, folder_ ? folder_->path() : folder_.emplace().path(), environment);
}

std::string DriverRun::device() const { return device_.valid() ? device_.get().name : ""; }

Strings DriverRun::warnings() const { return shielded_variables(driver_.environment); }

DriverRequest DriverRun::request() const {
  return {.egl = driver_.egl_library, .gl = driver_.gl_library, .log_folder = log_folder_};
}

std::unique_ptr<Worker> DriverRun::start_worker() {
  auto worker = std::make_unique<Worker>(environment(), request(), log_);
  worker->on_driver = [this](const DriverSeen& seen) {
    prove_renderer(seen.driver.renderer);
    note_process(seen.process);
  };
  return worker;
}

DriverFacts DriverRun::identify(const Deadline& deadline) {
  device();
  const std::unique_ptr<Worker> worker = start_worker();
  try {
    worker->start({.task = Start::Task::identify});
    worker->expect<Done>(deadline);
  } catch (const TaskFailed& error) {
    fail("{} is not available: {}{}{}{}", driver_.backend, error.what(), driver_.install_hint.empty() ? "" : "; ",
         driver_.install_hint, log_.last_words());
  }
  worker->await_shutdown(deadline);
  return worker->driver();
}

void DriverRun::prove_renderer(const std::string& renderer) {
  const auto refuse_renderer = [&](const std::string& reason) {
    fail("another driver answered for {} in the {} lane: the renderer '{}' {}{}{}", driver_.backend, driver_.lane,
         renderer, reason, driver_.install_hint.empty() ? "" : "; ", driver_.install_hint);
  };
  const std::string device_name = device();
  for (const std::string& text : driver_.proof.renderer_has) {
    if (!contains(to_lower(renderer), to_lower(text))) refuse_renderer("lacks '" + text + "'");
  }
  for (const std::string& text : driver_.proof.renderer_lacks) {
    if (contains(to_lower(renderer), to_lower(text))) refuse_renderer("holds '" + text + "'");
  }
  if (driver_.proof.vulkan_device && !names_device(renderer, device_name)) {
    refuse_renderer("does not name the Vulkan device '" + device_name + "'");
  }
  renderer_proven_ = true;
}

void DriverRun::note_process(const ProcessFacts& process) {
  for (const std::string& name : process.threads) {
    std::erase_if(unseen_threads_, [&](const std::string& suffix) { return name.ends_with(suffix); });
  }
}

void DriverRun::prove_mode() {
  if (!unseen_threads_.empty()) refuse("the worker had no thread whose name ends in '" + unseen_threads_[0] + "'");
  if (helper_) {
    if (!renderer_proven_) refuse("nothing shows that the replayer used the helper");
    helper_->prove();
  }
  if (const auto line = forbidden_line()) fail("{}", *line);
  const LogFindings findings = log_.findings();
  for (const std::string& text : driver_.proof.log_has) {
    if (findings.line_with(text) == nullptr) refuse("the driver's log lacks '" + text + "'");
  }
  if (driver_.verify && driver_.uses_vulkan && !findings.validation_was_live()) {
    refuse("the Vulkan validation layer did not announce itself");
  }
}

void DriverRun::refuse(const std::string& reason) const {
  fail("the {} lane of {} did not run in its mode: {}", driver_.lane, driver_.backend, reason);
}

std::optional<std::string> DriverRun::forbidden_line() {
  const LogFindings findings = log_.findings();
  for (const std::string& text : driver_.proof.log_lacks) {
    if (const std::string* line = findings.line_with(text)) {
      return fmt::format("the driver's log holds '{}': {}", text, line->substr(0, 500));
    }
  }
  return std::nullopt;
}

void DriverRun::collect_log_files() {
  LogFiles(log_folder_, [this](std::string_view text) { log_.add(text); }).finish();
}

std::string DriverRun::circumstances() {
  std::string text;
  // The worker may notice the helper's end a moment before this process can.
  if (const auto end = helper_ ? helper_->ending(Seconds(0.2)) : std::nullopt) text += "\n" + *end;
  if (const auto line = forbidden_line()) text += "\n" + *line;
  return text;
}

}  // namespace retrace
