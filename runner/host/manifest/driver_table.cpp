#include "manifest/driver_table.hpp"

#include <algorithm>

#include "manifest/driver_choice.hpp"
#include "manifest/presets.hpp"

namespace retrace {
namespace {

const Definition& find_definition(const std::vector<Definition>& definitions, std::string_view kind,
                                  const std::string& name, const Place& place) {
  const auto found = std::ranges::find(definitions, name, &Definition::name);
  if (found != definitions.end()) return *found;
  Strings known;
  for (const Definition& definition : definitions) known.push_back(definition.name);
  fail_at(place, "unknown {} '{}'; the known ones are {}", kind, name, join(known, ", "));
}

template <class Item>
void append_all(std::vector<Item>& to, const std::vector<Item>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

void overlay(Environment& to, const Environment& from) {
  for (const auto& [name, value] : from) to[name] = value;
}

void apply_part(Driver& driver, const DriverPart& part) {
  if (!part.libraries.empty()) {
    driver.egl_library = part.libraries.front();
    driver.gl_library = part.libraries.size() > 1 ? part.libraries.back() : "";
  }
  if (!part.remotes.empty()) driver.remotes = part.remotes;
  if (!part.mesa.empty()) driver.mesa = part.mesa;
  overlay(driver.environment, part.environment);
  append_all(driver.choosing_variables, part.choosing_variables);
  if (part.helper) driver.helper = part.helper;
  for (const auto list : {&Proof::renderer_has, &Proof::renderer_lacks, &Proof::log_has, &Proof::log_lacks,
                          &Proof::log_files, &Proof::thread_suffixes}) {
    append_all(driver.proof.*list, part.proof.*list);
  }
  driver.proof.vulkan_device |= part.proof.vulkan_device;
  driver.proof.opens_vulkan |= part.proof.opens_vulkan;
  if (!part.optional_thread.empty()) driver.optional_thread = part.optional_thread;
  driver.uses_vulkan = part.uses_vulkan.value_or(driver.uses_vulkan);
  driver.verify = part.verify.value_or(driver.verify);
  if (!part.device.empty()) driver.device = part.device;
  append_all(driver.known_messages, part.known_messages);
  if (!part.install_hint.empty()) driver.install_hint = part.install_hint;
}

DriverPart chosen_part(const DriverChoice& choice) {
  if (choice.libraries.size() > 2) fail("--library takes one file, or two: an EGL and a GLES library");
  if (!choice.libraries.empty() && choice.presets) {
    fail("--library and {} both name the implementation to test; give one", choice.presets->arguments.at(0));
  }
  DriverPart part{.remotes = choice.remotes, .mesa = choice.mesa, .device = choice.device};
  for (const std::string& library : choice.libraries) part.libraries.push_back(library_path(library));
  return part;
}

}  // namespace

DriverTable::DriverTable() {
  for (const std::string& name : preset_backend_names()) backends.push_back({name, name});
  for (const std::string& name : preset_lane_names()) lanes.push_back({name, name});
}

const Definition& DriverTable::backend(const std::string& name, const Place& place) const {
  return find_definition(backends, "backend", name, place);
}

const Definition& DriverTable::lane(const std::string& name, const Place& place) const {
  return find_definition(lanes, "lane", name, place);
}

Driver DriverTable::driver(const std::string& backend_name, const std::string& lane_name, const DriverChoice& choice,
                           const DriverPart& for_case) const {
  const Definition& its_backend = backend(backend_name);
  const Definition& its_lane = lane(lane_name);
  const Presets* other = choice.presets && !its_backend.preset.empty() ? &*choice.presets : nullptr;
  const auto names_library = [](const auto& part) { return !part->libraries.empty(); };
  const bool has_library = !choice.libraries.empty() || std::ranges::any_of(its_backend.parts, names_library) ||
                           std::ranges::any_of(its_lane.parts, names_library);

  Driver driver{.backend = backend_name, .lane = lane_name, .expected_renderer = choice.expected_renderer};
  apply_part(driver, other ? other->backends.at(its_backend.preset) : system_backend(its_backend.preset, has_library));
  if (software && choice.device.empty()) apply_part(driver, software_part(its_backend.preset));
  for (const auto& part : its_backend.parts) apply_part(driver, *part);
  Environment backend_environment = driver.environment;
  apply_part(driver, other ? other->lanes.at(its_lane.preset) : system_lane(its_lane.preset, its_backend.preset));
  for (const auto& part : its_lane.parts) apply_part(driver, *part);
  apply_part(driver, for_case);
  apply_part(driver, chosen_part(choice));

  // The helper hosts the backend, so it gets the backend's variables and not those that send the worker to it.
  if (driver.helper) {
    overlay(backend_environment, for_case.environment);
    driver.helper->environment.merge(backend_environment);
  }
  return driver;
}

Driver preset_driver(const std::string& backend, const std::string& lane, const DriverChoice& choice) {
  return DriverTable().driver(backend, lane, choice);
}

}  // namespace retrace
