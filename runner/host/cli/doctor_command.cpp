#include <algorithm>
#include <map>
#include <memory>

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "driver/doctor.hpp"
#include "manifest/manifest.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

struct DoctorOptions {
  fs::path manifest;
  Strings backends;
  Strings lanes;
  DriverChoice choice;
  bool json = false;
};

struct DoctorSection {
  std::string key;
  std::string title;
  std::string word_for_faults;
  std::vector<Diagnosis> findings;
  std::string remote;
};

/// The chosen drivers by where they run. One that has several remotes is among those of each.
std::map<std::string, std::vector<Driver>> drivers_by_remote(const DoctorOptions& options) {
  const DriverTable table = options.manifest.empty() ? DriverTable() : Manifest::read(options.manifest).drivers;
  const auto chosen_or_all = [](Strings chosen, const std::vector<Definition>& all) {
    if (chosen.empty()) std::ranges::transform(all, std::back_inserter(chosen), &Definition::name);
    return chosen;
  };
  std::map<std::string, std::vector<Driver>> drivers;
  for (const std::string& backend : chosen_or_all(options.backends, table.backends)) {
    for (const std::string& lane : chosen_or_all(options.lanes, table.lanes)) {
      const Driver driver = table.driver(backend, lane, options.choice);
      if (driver.remotes.empty()) drivers[""].push_back(driver);
      for (const std::string& remote : driver.remotes) drivers[remote].emplace_back(driver).remotes = {remote};
    }
  }
  return drivers;
}

void examine_machine(const std::string& remote, const std::vector<Driver>& drivers,
                     std::vector<DoctorSection>& sections) {
  const std::string where = remote.empty() ? "" : fmt::format(" on `{}`", remote);
  sections.push_back({"drivers", "Backends and lanes" + where, "FAILED", {}, remote});
  for (const Driver& driver : drivers) {
    // Each further try might wait as long.
    if (sections.back().findings.emplace_back(examine_driver(driver)).lost_remote && !remote.empty()) return;
  }
  sections.push_back(
      {"egl_devices", "EGL devices (for --device)" + where, "missing", examine_egl_devices(remote), remote});
  sections.push_back(
      {"devices", "Vulkan devices (for --device)" + where, "missing", examine_vulkan_devices(remote), remote});
}

void print_doctor_json(const std::vector<DoctorSection>& sections) {
  Json json = {{"format_version", 1}};
  for (const char* key : {"drivers", "egl_devices", "devices", "tools"}) json[key] = Json::array();
  for (const DoctorSection& section : sections) {
    for (const Diagnosis& one : section.findings) {
      Json& entry = json[section.key].emplace_back(Json{{"name", one.name}, {"ok", one.ok}, {"detail", one.detail}});
      if (!section.remote.empty()) entry["remote"] = section.remote;
    }
  }
  fmt::print("{}\n", json_text(json));
}

void print_doctor(const std::vector<DoctorSection>& sections) {
  for (const DoctorSection& section : sections) {
    fmt::print("{}{}\n", &section == &sections.front() ? "" : "\n", section.title);
    for (const auto& [name, ok, detail, lacks_thread, lost_remote] : section.findings) {
      const std::string word = ok ? "ok" : lacks_thread ? "missing" : section.word_for_faults;
      fmt::print("  {:<8} {:<22} {}\n", word, name, printable(detail));
    }
  }
}

int run_doctor_command(const DoctorOptions& options) {
  std::vector<DoctorSection> sections;
  for (const auto& [remote, drivers] : drivers_by_remote(options)) examine_machine(remote, drivers, sections);
  sections.push_back({"tools", "Tools (each only for those who use its format; local only)", "missing",
                      examine_tools(Replayers::built_in())});
  if (options.json) {
    print_doctor_json(sections);
  } else {
    print_doctor(sections);
  }
  const auto is_sound = [&](const Diagnosis& one) { return one.ok || (one.lacks_thread && options.lanes.empty()); };
  const auto drivers_are_sound = [&](const DoctorSection& section) {
    return section.key != "drivers" || std::ranges::all_of(section.findings, is_sound);
  };
  return std::ranges::all_of(sections, drivers_are_sound) ? kExitPassed : kExitFailed;
}

}  // namespace

Command doctor_command() {
  const auto options = std::make_shared<DoctorOptions>();
  Command command{.name = "doctor",
                  .summary = "Try each backend and lane, list devices and tools, and say what to install",
                  .examples = {"retrace doctor", "retrace doctor --mobilegl-library build/libMobileGL.so --lane spawn"},
                  .run = [options] { return run_doctor_command(*options); }};
  command.option("--manifest", "FILE", options->manifest, "Also try the backends and lanes that this manifest defines");
  command.option("--backend", "BACKEND", options->backends, "Only this backend; may be repeated");
  command.option("--lane", "LANE", options->lanes, "Only this lane; may be repeated");
  add_driver_options(command, options->choice);
  command.flag("--json", options->json, "Print the findings as JSON");
  return command;
}

}  // namespace retrace
