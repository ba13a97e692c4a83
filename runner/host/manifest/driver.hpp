#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"

namespace retrace {

constexpr const char* kDirectGles = "DirectGLES";
constexpr const char* kDirectVulkan = "DirectVulkan";
constexpr const char* kMonolith = "monolith";
constexpr const char* kVerify = "verify";
constexpr const char* kInproc = "inproc";
constexpr const char* kSpawn = "spawn";

/// A GL or Vulkan message that does not fail the verify lane.
struct KnownMessage {
  std::string match;  ///< Text that the message holds.
  std::string reason;
};

/// What shows that the wanted driver answered, in the wanted mode. Each entry is text to look for.
struct Proof {
  Strings renderer_has;
  Strings renderer_lacks;
  Strings log_has;
  Strings log_lacks;
  Strings thread_suffixes;     ///< The worker has a thread whose name ends in each.
  bool vulkan_device = false;  ///< The renderer string names the chosen Vulkan device.
};

/// A process that runs beside the replay, such as virgl's vtest server.
struct HelperProcess {
  Strings command;
  Environment environment;
  fs::path socket;  ///< It is ready once it listens here. Runs that share a socket take turns.
  std::string install_hint;
};

/// A backend in one lane, with presets, the manifest and the user's choices applied: all that a replay needs.
struct Driver {
  std::string backend;
  std::string lane = kMonolith;
  fs::path egl_library;  ///< Empty for the system's.
  fs::path gl_library;   ///< Empty where egl_library exports GL too.
  Environment environment;
  Environment angle_environment;  ///< Added where the renderer is ANGLE.
  std::optional<HelperProcess> helper;
  Proof proof;
  bool uses_vulkan = false;
  std::string device;   ///< A Vulkan device, by index or by part of its name. Empty takes the first.
  bool verify = false;  ///< GL errors and Vulkan validation errors fail the replay.
  std::vector<KnownMessage> known_messages;
  std::string install_hint;          ///< What to install where it does not start.
  bool follows_environment = false;  ///< As in piglit: the caller's variables choose the driver.
};

/// What the user said about the driver, on the command line or through CMake.
struct DriverChoice {
  Strings libraries;  ///< --library: one file, or an EGL and a GLES one.
  fs::path mobilegl_library;
  std::string device;  ///< The Vulkan device; with a traces.yml, see also LoadOptions::device_name.
};

/// A built-in backend and lane. Throws an Error that lists the known ones.
Driver preset_driver(const std::string& backend, const std::string& lane, const DriverChoice& choice);

}  // namespace retrace
