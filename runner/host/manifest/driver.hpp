#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/process.hpp"
#include "protocol/machine.hpp"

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
  Strings log_files;           ///< The driver wrote to a file of each name in its log folder.
  Strings thread_suffixes;     ///< The worker has a thread whose name ends in each.
  bool vulkan_device = false;  ///< The renderer string names the chosen Vulkan device.
  bool opens_vulkan = false;   ///< The Vulkan loader saw the chosen device opened.
};

/// A backend in one lane, with presets, the manifest and the user's choices applied: all that a replay needs.
struct Driver {
  std::string backend;
  std::string lane = kMonolith;
  Strings remotes;       ///< The commands that each start a worker on a device. Without one, it runs here.
  fs::path egl_library;  ///< Empty for the system's.
  fs::path gl_library;   ///< Empty where egl_library exports GL too.
  fs::path mesa;         ///< A build or install tree, in place of the system's Mesa.
  Environment environment;
  Strings choosing_variables;     ///< Beside Mesa's: a run is refused if it would change the caller's value of one.
  Environment angle_environment;  ///< Added where the renderer is ANGLE.
  std::optional<HelperProcess> helper;
  Proof proof;
  std::string expected_renderer;  ///< Text that the renderer or the version string holds.
  std::string optional_thread;  ///< Why a row is skipped, and not failed, if the driver starts no thread for the lane.
  bool uses_vulkan = false;
  std::string device;  ///< A Vulkan device, or else an EGL one, by index or by part of its name. Empty takes the first.
  bool verify = false;  ///< GL errors and Vulkan validation errors fail the replay.
  std::vector<KnownMessage> known_messages;
  std::string install_hint;          ///< What to install where it does not start.
  bool follows_environment = false;  ///< As in piglit: the caller's variables choose the driver.

  /// The device that a single replay runs on; empty for this machine.
  std::string remote() const { return remotes.empty() ? "" : remotes.front(); }
};

/// What a backend or a lane adds to a Driver. Lists and variables add up; anything else that is set replaces.
struct DriverPart {
  Strings remotes;
  Strings libraries;  ///< One file, or an EGL and a GLES one.
  fs::path mesa;
  Environment environment;
  Strings choosing_variables;
  std::optional<HelperProcess> helper;
  Proof proof;
  std::optional<bool> uses_vulkan;
  std::optional<bool> verify;
  std::string device;
  std::vector<KnownMessage> known_messages;
  std::string install_hint;
  std::string optional_thread;
};

/// The built-in backends and lanes of another GL implementation, in place of Mesa's.
struct Presets {
  Strings arguments;  ///< The option that asks for them.
  std::map<std::string, DriverPart> backends;
  std::map<std::string, DriverPart> lanes;
  Environment for_coherent_maps;  ///< The variables that a case's switch turns on, like the next.
  Environment for_angle_lod_bias;
};

/// What the user said about the driver, on the command line or through CMake.
struct DriverChoice {
  Strings libraries;  ///< --library: one file, or an EGL and a GLES one.
  std::optional<Presets> presets;
  fs::path mesa;
  std::string device;  ///< With a traces.yml, see also LoadOptions::device_name.
  std::string expected_renderer;
  Strings remotes;
};

/// A built-in backend and lane. Throws an Error that lists the known ones.
Driver preset_driver(const std::string& backend, const std::string& lane, const DriverChoice& choice);

}  // namespace retrace
