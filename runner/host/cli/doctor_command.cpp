#include <algorithm>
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
};

std::vector<Diagnosis> examine_drivers(const DoctorOptions& options) {
  const DriverTable table = options.manifest.empty() ? DriverTable() : Manifest::read(options.manifest).drivers;
  const auto chosen_or_all = [](Strings chosen, const std::vector<Definition>& all) {
    if (chosen.empty()) std::ranges::transform(all, std::back_inserter(chosen), &Definition::name);
    return chosen;
  };
  std::vector<Diagnosis> findings;
  for (const std::string& backend : chosen_or_all(options.backends, table.backends)) {
    for (const std::string& lane : chosen_or_all(options.lanes, table.lanes)) {
      findings.push_back(examine_driver(table.driver(backend, lane, options.choice)));
    }
  }
  return findings;
}

void print_doctor_json(const std::vector<DoctorSection>& sections) {
  Json json = {{"format_version", 1}};
  for (const DoctorSection& section : sections) {
    Json& list = json[section.key] = Json::array();
    for (const auto& [name, ok, detail, lacks_thread] : section.findings)
      list.push_back({{"name", name}, {"ok", ok}, {"detail", detail}});
  }
  fmt::print("{}\n", json_text(json));
}

void print_doctor(const std::vector<DoctorSection>& sections) {
  for (const DoctorSection& section : sections) {
    fmt::print("{}{}\n", &section == &sections.front() ? "" : "\n", section.title);
    for (const auto& [name, ok, detail, lacks_thread] : section.findings) {
      const std::string word = ok ? "ok" : lacks_thread ? "missing" : section.word_for_faults;
      fmt::print("  {:<8} {:<22} {}\n", word, name, printable(detail));
    }
  }
}

int run_doctor_command(const DoctorOptions& options) {
  const std::vector<DoctorSection> sections = {
      {"drivers", "Backends and lanes", "FAILED", examine_drivers(options)},
      {"egl_devices", "EGL devices (for --device)", "missing", examine_egl_devices({})},
      {"devices", "Vulkan devices (for --device)", "missing", examine_vulkan_devices({})},
      {"tools", "Tools (each only for those who use its format)", "missing", examine_tools(Replayers::built_in())}};
  if (options.json) {
    print_doctor_json(sections);
  } else {
    print_doctor(sections);
  }
  const auto is_sound = [&](const Diagnosis& one) { return one.ok || (one.lacks_thread && options.lanes.empty()); };
  return std::ranges::all_of(sections.front().findings, is_sound) ? kExitPassed : kExitFailed;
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
