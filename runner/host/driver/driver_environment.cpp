#include "driver/driver_environment.hpp"

namespace retrace {
namespace {

constexpr const char* kChoosingVariables[] = {
    "GALLIUM_DRIVER",        "MESA_LOADER_DRIVER_OVERRIDE", "MESA_VK_DEVICE_SELECT", "mesa_glthread",
    "MOBILEGL_BACKEND_TYPE", "MOBILEGL_PIPE_VERIFY",        "MOBILEGL_TRANSPORT",    "MESA_NO_ERROR",
    "VK_LAYER_DISABLES",     "VK_LAYER_MESSAGE_ID_FILTER",
};

}  // namespace

std::optional<std::string> value_in(const Environment& changes, const std::string& name) {
  const auto found = changes.find(name);
  return found == changes.end() ? environment_variable(name) : found->second;
}

void shield_from_caller(Environment& changes) {
  for (const char* name : kChoosingVariables) changes.try_emplace(name, std::nullopt);
}

Strings shielded_variables(const Environment& changes) {
  Strings warnings;
  for (const char* name : kChoosingVariables) {
    const std::optional<std::string> inherited = environment_variable(name);
    if (!inherited || inherited == value_in(changes, name)) continue;
    warnings.push_back(
        fmt::format("{}={} is ignored, since the backend and the lane choose the driver; to set it, use `env` or --env",
                    name, *inherited));
  }
  return warnings;
}

void inherit_driver_choice(Driver& driver) {
  for (const char* name : kChoosingVariables) {
    std::optional<std::string>& value = driver.environment[name];
    if (!value) value = environment_variable(name);
  }
}

}  // namespace retrace
