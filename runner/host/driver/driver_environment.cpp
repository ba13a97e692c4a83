#include "driver/driver_environment.hpp"

namespace retrace {
namespace {

constexpr const char* kModeVariables[] = {"mesa_glthread", "MESA_NO_ERROR", "VK_LAYER_DISABLES",
                                          "VK_LAYER_MESSAGE_ID_FILTER"};

Strings choosing_variables(const Driver& driver) {
  Strings names = driver.choosing_variables;
  names.insert(names.end(),
               {"GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE", "MESA_VK_DEVICE_SELECT", "LIBGL_DRIVERS_PATH",
                "__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"});
  return names;
}

}  // namespace

std::optional<std::string> value_in(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::nullopt : found->second;
}

bool is_on(const Environment& environment, const std::string& name) {
  return contains(Strings{"1", "true", "t", "yes", "y"}, to_lower(value_in(environment, name).value_or("")));
}

void refuse_dropped_choice(const Driver& driver, const Environment& inherited, const Environment& environment) {
  Strings names = choosing_variables(driver);
  if (const char* name = "LIBGL_ALWAYS_SOFTWARE"; is_on(inherited, name) && !is_on(environment, name))
    names.emplace_back(name);
  for (const std::string& name : names) {
    const std::optional<std::string> chosen = value_in(inherited, name);
    const std::optional<std::string> used = value_in(environment, name);
    if (!chosen || chosen == used) continue;
    fail("{5} environment has {0}={1}, but {2} in the {3} lane runs {4}; unset {0}, or choose a backend that agrees",
         name, *chosen, driver.backend, driver.lane, used ? fmt::format("with {}={}", name, *used) : "without it",
         driver.remotes.empty() ? "your" : "the remote's");
  }
}

void shield_from_caller(Environment& changes) {
  for (const char* name : kModeVariables) changes.try_emplace(name, std::nullopt);
}

Strings ignored_variables(const Driver& driver, const Environment& inherited) {
  Strings warnings;
  for (const char* name : kModeVariables) {
    const std::optional<std::string> value = value_in(inherited, name);
    if (!value || value == value_in(driver.environment, name)) continue;
    warnings.push_back(
        fmt::format("{}={} is ignored, since the lane sets the mode; to set it, use `env` or --env", name, *value));
  }
  for (const std::string& name : driver.remotes.empty() ? Strings() : choosing_variables(driver)) {
    const std::optional<std::string> value = environment_variable(name);
    if (!value || value == value_in(driver.environment, name)) continue;
    warnings.push_back(fmt::format("{}={} does not reach a remote; to set it there, use `env` or --env", name, *value));
  }
  return warnings;
}

}  // namespace retrace
