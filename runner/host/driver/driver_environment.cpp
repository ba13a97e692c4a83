#include "driver/driver_environment.hpp"

namespace retrace {
namespace {

constexpr const char* kModeVariables[] = {"mesa_glthread", "MESA_NO_ERROR", "VK_LAYER_DISABLES",
                                          "VK_LAYER_MESSAGE_ID_FILTER"};

}  // namespace

std::optional<std::string> value_in(const Environment& changes, const std::string& name) {
  const auto found = changes.find(name);
  return found == changes.end() ? environment_variable(name) : found->second;
}

bool is_on(const Environment& changes, const std::string& name) {
  return contains(Strings{"1", "true", "t", "yes", "y"}, to_lower(value_in(changes, name).value_or("")));
}

void refuse_dropped_choice(const Driver& driver, const Environment& changes) {
  Strings names = driver.choosing_variables;
  names.insert(names.end(),
               {"GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE", "MESA_VK_DEVICE_SELECT", "LIBGL_DRIVERS_PATH",
                "__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"});
  if (const char* name = "LIBGL_ALWAYS_SOFTWARE"; is_on({}, name) && !is_on(changes, name)) names.emplace_back(name);
  for (const std::string& name : names) {
    const std::optional<std::string> chosen = environment_variable(name);
    const std::optional<std::string> used = value_in(changes, name);
    if (!chosen || chosen == used) continue;
    fail("your environment has {0}={1}, but {2} in the {3} lane runs {4}; unset {0}, or choose a backend that agrees",
         name, *chosen, driver.backend, driver.lane, used ? fmt::format("with {}={}", name, *used) : "without it");
  }
}

void shield_from_caller(Environment& changes) {
  for (const char* name : kModeVariables) changes.try_emplace(name, std::nullopt);
}

Strings shielded_variables(const Environment& changes) {
  Strings warnings;
  for (const char* name : kModeVariables) {
    const std::optional<std::string> inherited = environment_variable(name);
    if (!inherited || inherited == value_in(changes, name)) continue;
    warnings.push_back(
        fmt::format("{}={} is ignored, since the lane sets the mode; to set it, use `env` or --env", name, *inherited));
  }
  return warnings;
}

}  // namespace retrace
