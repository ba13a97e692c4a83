#include "driver/driver_run.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "driver/devices.hpp"
#include "driver/driver_environment.hpp"
#include "driver/mesa.hpp"
#include "driver/vulkan.hpp"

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
      unseen_threads_(driver_.proof.thread_suffixes) {
  if (!driver_.remotes.empty()) fail("a driver cannot run on another machine");
  for (const fs::path& library : {driver_.egl_library, driver_.gl_library}) {
    if (library.has_parent_path()) open_for_reading(library);
  }
  expand_log_folder();
  Environment& host = host_environment();
  software_is_wanted_ = software_is_wanted(driver_, host);
  for (Environment* environment : std::set{&driver_.environment, &host}) {
    if (!driver_.follows_environment) shield_from_caller(*environment);
    if (!driver_.mesa.empty()) use_mesa_tree(driver_, folder(), *environment);
  }
  refuse_dropped_choice(driver_, host);
  if (driver_.uses_vulkan) prepare_vulkan();
  reach_mesa(driver_.environment);
  if (driver_.helper) reach_mesa(host);
  if (!driver_.uses_vulkan && !driver_.device.empty()) choose_egl_device();
  if (driver_.helper) start_helper(*driver_.helper);
}

Environment& DriverRun::host_environment() {
  return driver_.helper ? driver_.helper->environment : driver_.environment;
}

const fs::path& DriverRun::folder() { return folder_ ? folder_->path() : folder_.emplace().path(); }

void DriverRun::expand_log_folder() {
  const auto expand = [this](std::string& text) {
    const std::size_t mark = text.find(kLogFolderMark);
    if (mark == std::string::npos) return;
    log_folder_ = folder() / "logs";
    make_folder(log_folder_);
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
  Environment& environment = host_environment();
  if (driver_.proof.opens_vulkan) report_opened_devices(environment);
  const bool zink = value_in(environment, "GALLIUM_DRIVER") == "zink";
  const VulkanFacts vulkan = list_vulkan(environment);
  const VulkanDevice device = choose_device(vulkan, driver_.device, zink && asks_for_software(environment));
  device_ = device.name;
  if (device.kind == "cpu") refuse_unwanted_software(device_);
  select_device(device, environment);
  refuse_dropped_choice(driver_, environment);  // A GPU does not go with the caller's LIBGL_ALWAYS_SOFTWARE.
  if (driver_.verify) enable_validation(vulkan, folder(), environment);
}

void DriverRun::choose_egl_device() {
  Strings names = driver_.helper ? Strings() : list_egl_devices(driver_.environment, request());
  const bool can_steer = !names.empty();
  if (!can_steer) names = list_egl_devices(host_environment(), {});
  const std::size_t index = find_device(names, driver_.device, "EGL");
  egl_device_name_ = names[index];
  if (can_steer) egl_device_ = static_cast<int>(index);
}

void DriverRun::start_helper(HelperProcess& helper) {
  if (!helper.es_arguments.empty() && ask_egl(helper.environment, {}).has_es) {
    helper.command.insert(helper.command.end(), helper.es_arguments.begin(), helper.es_arguments.end());
  }
  helper_.emplace(helper, log_);
}

Strings DriverRun::warnings() const { return shielded_variables(driver_.environment); }

DriverRequest DriverRun::request() const {
  return {.egl = driver_.egl_library, .gl = driver_.gl_library, .device = egl_device_, .log_folder = log_folder_};
}

std::unique_ptr<Worker> DriverRun::start_worker() {
  auto worker = std::make_unique<Worker>(environment(), request(), log_);
  worker->on_driver = [this](const DriverSeen& seen) {
    prove_renderer(seen.driver);
    note_process(seen.process);
  };
  return worker;
}

DriverFacts DriverRun::identify_for_tool(const Deadline& deadline) {
  egl_device_.reset();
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
