#pragma once

#include <optional>
#include <string>
#include <vector>

#include "manifest/driver.hpp"
#include "protocol/replay_spec.hpp"

namespace retrace {

/// What a backend or a lane adds to a Driver. Lists and variables add up; anything else that is set replaces.
struct DriverPart {
  Strings libraries;  ///< One file, or an EGL and a GLES one.
  Environment environment;
  std::optional<HelperProcess> helper;
  Proof proof;
  std::optional<bool> uses_vulkan;
  std::optional<bool> verify;
  std::string device;
  std::vector<KnownMessage> known_messages;
  std::string install_hint;
};

/// Which family of presets applies.
struct PresetChoice {
  fs::path mobilegl_library;  ///< Empty for Mesa, or whatever else the system has.
  bool software = false;      ///< Mesa's software drivers, also where there is a GPU.
};

const Strings& preset_backend_names();
const Strings& preset_lane_names();

/// An empty name gives the base of a backend that extends none.
DriverPart backend_preset(const std::string& name, const PresetChoice& choice);
DriverPart lane_preset(const std::string& name, const std::string& backend, const PresetChoice& choice);

/// Turns a case's two MobileGL switches into its variables.
void add_mobilegl_switches(Driver& driver, const ReplaySpec& spec, bool avoid_angle_lod_bias);

}  // namespace retrace
