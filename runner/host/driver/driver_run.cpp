#include "driver/driver_run.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "driver/devices.hpp"
#include "driver/driver_environment.hpp"
#include "driver/mesa.hpp"
#include "driver/vulkan.hpp"
#include "manifest/remote.hpp"

namespace retrace {
namespace {

constexpr std::string_view kLogFolderMark = "{logs}";

Strings texts_sought_by(const Proof& proof) {
  Strings texts = proof.log_has;
  texts.insert(texts.end(), proof.log_lacks.begin(), proof.log_lacks.end());
  for (const std::string& file : proof.log_files) texts.push_back(LogFiles::heading(file));
  return texts;
}

/// The first device is what a machine falls back to, so its index asks for nothing.
bool software_is_wanted(const Driver& driver, const Environment& environment) {
  const auto names_one_file = [&](const char* name) {
    return driver.uses_vulkan && !contains(value_in(environment, name).value_or(":"), ":");
  };
  return asks_for_software(environment) || (!driver.device.empty() && driver.device != "0") ||
         runs_on_cpu(driver.expected_renderer + " " + join(driver.proof.renderer_has, " ")) ||
         names_one_file("VK_DRIVER_FILES") || names_one_file("VK_ICD_FILENAMES") ||
         (driver.uses_vulkan && value_in(environment, "MESA_VK_DEVICE_SELECT"));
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
      machine_(driver_.remote(), log_),
      unseen_threads_(driver_.proof.thread_suffixes) {
  deliver_libraries();
  expand_log_folder();
  Environment& host = host_environment();
  for (Environment* environment : std::set{&driver_.environment, &host}) {
    if (!driver_.follows_environment) shield_from_caller(*environment);
    environment->insert(machine_.environment().begin(), machine_.environment().end());
    if (environment == &host) software_is_wanted_ = software_is_wanted(driver_, host);
    if (!driver_.mesa.empty()) use_mesa_tree(machine_, driver_, *environment);
  }
  refuse_dropped_choice(driver_, machine_.environment(), host);
  if (driver_.uses_vulkan) prepare_vulkan();
  reach_mesa(machine_, driver_.environment);
  if (driver_.helper) reach_mesa(machine_, host);
  if (!driver_.uses_vulkan && !driver_.device.empty()) choose_egl_device();
  if (driver_.helper) start_helper();
}

Environment& DriverRun::host_environment() {
  return driver_.helper ? driver_.helper->environment : driver_.environment;
}

void DriverRun::deliver_libraries() {
  request_.egl = machine_.deliver_library(driver_.egl_library);
  request_.gl = machine_.deliver_library(driver_.gl_library);
  if (request_.egl == without_remote_mark(driver_.egl_library)) return;
  // A variable may name a file that belongs to the library, such as its server.
  for (auto& [name, value] : driver_.environment) {
    std::error_code ignored;
    if (value && fs::path(*value).parent_path() == driver_.egl_library.parent_path() &&
        fs::is_regular_file(*value, ignored)) {
      value = machine_.deliver_library(*value);
    }
  }
}

void DriverRun::expand_log_folder() {
  const auto expand = [this](std::string& text) {
    const std::size_t mark = text.find(kLogFolderMark);
    if (mark == std::string::npos) return;
    request_.log_folder = machine_.make_temporary("logs");
    text.replace(mark, kLogFolderMark.size(), request_.log_folder.native());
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
  Environment& environment = host_environment();
  if (driver_.proof.opens_vulkan) report_opened_devices(environment);
  const bool zink = value_in(environment, "GALLIUM_DRIVER") == "zink";
  const VulkanFacts vulkan = list_vulkan(machine_, environment);
  const VulkanDevice device = choose_device(vulkan, driver_.device, zink && asks_for_software(environment));
  device_ = device.name;
  if (device.kind == "cpu") refuse_unwanted_software(device_);
  select_device(device, environment);
  // A GPU does not go with the caller's LIBGL_ALWAYS_SOFTWARE.
  refuse_dropped_choice(driver_, machine_.environment(), environment);
  if (driver_.verify) enable_validation(machine_, vulkan, environment);
}

void DriverRun::choose_egl_device() {
  Strings names = driver_.helper ? Strings() : list_egl_devices(machine_, driver_.environment, request_);
  const bool can_steer = !names.empty();
  if (!can_steer) names = list_egl_devices(machine_, host_environment(), {});
  const std::size_t index = find_device(names, driver_.device, "EGL");
  egl_device_name_ = names[index];
  if (can_steer) request_.device = static_cast<int>(index);
}

void DriverRun::start_helper() {
  HelperProcess helper = *driver_.helper;
  helper.command.insert(helper.command.end(), helper.es_arguments.begin(), helper.es_arguments.end());
  const std::uint64_t log_start = log_.size();
  try {
    log_.add(fmt::format("retrace: {}\n", join(machine_.ask(machine::StartHelper{helper}), "")));
  } catch (const WorkerLost&) {
    throw;
  } catch (const Error& error) {
    if (!drop_es_arguments()) fail("{}{}", error.what(), log_.last_words(log_start));
  }
}

bool DriverRun::drop_es_arguments() {
  if (renderer_proven_ || !driver_.helper || std::exchange(driver_.helper->es_arguments, {}).empty()) return false;
  if (ask_egl(machine_, driver_.helper->environment, {}).has_es) return false;
  start_helper();
  return true;
}

Strings DriverRun::warnings() const { return ignored_variables(driver_, machine_.environment()); }

std::unique_ptr<Worker> DriverRun::start_unproven_worker(Environment changes) {
  changes.insert(environment().begin(), environment().end());
  return std::make_unique<Worker>(machine_, std::move(changes), request_, log_);
}

std::unique_ptr<Worker> DriverRun::start_worker() {
  auto worker = start_unproven_worker();
  worker->on_driver = [this](const DriverSeen& seen) {
    prove_renderer(seen.driver);
    note_process(seen.process);
  };
  worker->mend = [this] { return drop_es_arguments(); };
  return worker;
}

DriverFacts DriverRun::identify_for_tool(const Deadline& deadline) {
  request_.device.reset();
  return identify(deadline);
}

DriverFacts DriverRun::identify(const Deadline& deadline) {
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

void DriverRun::collect_log_files() {
  LogFiles(request_.log_folder, [this](std::string_view text) { log_.add(text); }).finish();
}

std::string DriverRun::circumstances() {
  std::string text;
  try {
    for (const std::string& end : driver_.helper ? machine_.ask(machine::AskHelperEnding()) : Strings())
      text += "\n" + end;
  } catch (const Error&) {  // The failure that is being told came first, and stands.
  }
  if (const auto line = forbidden_line()) text += "\n" + *line;
  return text;
}

}  // namespace retrace
