// The built-in backends and lanes, as data: Mesa's, then MobileGL's.
#include "manifest/presets.hpp"

namespace retrace {
namespace {

DriverPart mesa_backend(const std::string& name, bool software) {
  DriverPart part;
  if (name == kDirectGles) {
    part = {.proof = {.renderer_lacks = {"zink"}}, .install_hint = "install libegl-mesa0 and libgl1-mesa-dri"};
    if (software) {
      part.environment = {{"GALLIUM_DRIVER", "llvmpipe"}, {"LIBGL_ALWAYS_SOFTWARE", "1"}};
      part.environment["MESA_LOADER_DRIVER_OVERRIDE"] = std::nullopt;
    }
  } else if (name == kDirectVulkan) {
    // Zink would start a driver thread by itself, which leaves inproc without a control and blames the wrong calls.
    part = {.environment = {{"GALLIUM_DRIVER", "zink"},
                            {"MESA_LOADER_DRIVER_OVERRIDE", "zink"},
                            {"mesa_glthread", "false"}},
            .proof = {.renderer_has = {"zink"}, .vulkan_device = true},
            .uses_vulkan = true,
            .device = software ? "llvmpipe" : "",
            .install_hint = "install libegl-mesa0, libgl1-mesa-dri, libvulkan1 and mesa-vulkan-drivers"};
  }
  return part;
}

DriverPart mesa_lane(const std::string& name, const std::string& backend) {
  if (name == kVerify) return {.verify = true};
  if (name == kInproc) return {.environment = {{"mesa_glthread", "true"}}, .proof = {.thread_suffixes = {":gl0"}}};
  if (name != kSpawn) return {};
  // It must fork for each client: --multi-clients asks for a later protocol than Mesa 22.3 speaks.
  HelperProcess server{.command = {"virgl_test_server", "--use-egl-surfaceless"},
                       .socket = "/tmp/.virgl_test",
                       .install_hint = "install virgl-server"};
  if (backend == kDirectGles) server.command.emplace_back("--use-gles");
  return {.environment = {{"GALLIUM_DRIVER", "virpipe"},
                          {"LIBGL_ALWAYS_SOFTWARE", "1"},
                          {"MESA_LOADER_DRIVER_OVERRIDE", std::nullopt}},
          .helper = server,
          .proof = {.renderer_has = {"virgl"}}};
}

DriverPart mobilegl_backend(const std::string& name, const fs::path& library) {
  if (name.empty()) return {};
  return {.libraries = {library},
          .environment = {{"MOBILEGL_BACKEND_TYPE", name},
                          {"MOBILEGL_LOG_FILE_PATH", "{logs}/mobilegl.log"},
                          {"MOBILEGL_PIPE_VERIFY", std::nullopt},
                          {"MOBILEGL_TRANSPORT", std::nullopt}},
          .uses_vulkan = name == kDirectVulkan,
          .install_hint = "check that --mobilegl-library names a build of libMobileGL.so for this machine"};
}

// A build without a feature ignores its variable, so each lane has a line that the log must hold.
DriverPart mobilegl_lane(const std::string& name, const fs::path& library) {
  if (name == kMonolith) return {};
  DriverPart part{.proof = {.log_lacks = {"Fatal{"}}};
  if (name == kVerify) {
    part.environment = {{"MOBILEGL_PIPE_VERIFY", "1"}};
    part.proof.log_has = {"MGPipe: verify armed"};
    return part;
  }
  part.environment = {{"MOBILEGL_TRANSPORT", name}};
  part.proof.log_has = {fmt::format("MOBILEGL_TRANSPORT={} - the MGPipe record stream", name)};
  if (name == kSpawn) {
    const std::string beside_the_library = library.parent_path() / "libMobileGLServer.so";
    part.environment["MOBILEGL_IPC_SERVER_PATH"] =
        environment_variable("MOBILEGL_IPC_SERVER_PATH").value_or(beside_the_library);
    part.proof.log_has.emplace_back("spawn ARMED - the server role runs in pid ");
  }
  return part;
}

}  // namespace

const Strings& preset_backend_names() {
  static const Strings names = {kDirectGles, kDirectVulkan};
  return names;
}

const Strings& preset_lane_names() {
  static const Strings names = {kMonolith, kVerify, kInproc, kSpawn};
  return names;
}

DriverPart backend_preset(const std::string& name, const PresetChoice& choice) {
  return choice.mobilegl_library.empty() ? mesa_backend(name, choice.software)
                                         : mobilegl_backend(name, choice.mobilegl_library);
}

DriverPart lane_preset(const std::string& name, const std::string& backend, const PresetChoice& choice) {
  const bool is_mobilegl = !choice.mobilegl_library.empty() && !backend.empty();
  return is_mobilegl ? mobilegl_lane(name, choice.mobilegl_library) : mesa_lane(name, backend);
}

void add_mobilegl_switches(Driver& driver, const ReplaySpec& spec, bool avoid_angle_lod_bias) {
  if (!driver.environment.contains("MOBILEGL_BACKEND_TYPE")) return;
  if (spec.coherent_as_flush) driver.environment.emplace("MOBILEGL_COHERENT_AS_FLUSH", "1");
  if (avoid_angle_lod_bias) driver.angle_environment.emplace("MOBILEGL_ESPRYT_AVOID_EXPLICIT_LOD_BIAS", "1");
}

}  // namespace retrace
