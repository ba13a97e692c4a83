// The built-in backends and lanes, as data.
#include "manifest/presets.hpp"

namespace retrace {

const Strings& preset_backend_names() {
  static const Strings names = {kDirectGles, kDirectVulkan};
  return names;
}

const Strings& preset_lane_names() {
  static const Strings names = {kMonolith, kVerify, kInproc, kSpawn};
  return names;
}

DriverPart system_backend(const std::string& name, bool has_library) {
  // Mesa starts a driver thread for some drivers and programs, which leaves inproc without a control.
  if (name == kDirectGles) {
    return {.environment = {{"mesa_glthread", "false"}},
            .proof = {.renderer_lacks = {"zink"}},
            .install_hint = has_library ? "" : "install libegl-mesa0 and libgl1-mesa-dri"};
  }
  if (name != kDirectVulkan) return {};
  DriverPart part{
      .environment = {{"GALLIUM_DRIVER", "zink"}, {"MESA_LOADER_DRIVER_OVERRIDE", "zink"}, {"mesa_glthread", "false"}},
      .proof = {.renderer_has = {"zink"}, .vulkan_device = true},
      .uses_vulkan = true,
      .install_hint = "install libegl-mesa0, libgl1-mesa-dri, libvulkan1 and mesa-vulkan-drivers"};
  if (has_library) {
    // A layer may draw with Vulkan itself or through Zink. Espryt, MobileGL's GLES backend, is not its Vulkan one.
    part.proof = {.renderer_lacks = {"Espryt"}, .opens_vulkan = true};
  }
  return part;
}

DriverPart system_lane(const std::string& name, const std::string& backend) {
  if (name == kVerify) return {.verify = true};
  if (name == kInproc) return {.environment = {{"mesa_glthread", "true"}}, .proof = {.thread_suffixes = {":gl0"}}};
  if (name != kSpawn) return {};

  // It must fork for each client: --multi-clients asks for a later protocol than Mesa 22.3 speaks.
  HelperProcess server{.command = {"virgl_test_server", "--use-egl-surfaceless"},
                       .socket = "/tmp/.virgl_test",
                       .install_hint = "install virgl-server"};
  if (backend == kDirectGles) server.es_arguments = {"--use-gles"};
  return {.environment = {{"GALLIUM_DRIVER", "virpipe"},
                          {"LIBGL_ALWAYS_SOFTWARE", "1"},
                          {"MESA_LOADER_DRIVER_OVERRIDE", std::nullopt}},
          .helper = server,
          .proof = {.renderer_has = {"virgl"}}};
}

DriverPart software_part(const std::string& backend) {
  if (backend == kDirectVulkan) return {.device = "llvmpipe"};
  if (backend != kDirectGles) return {};
  return {.environment = {{"GALLIUM_DRIVER", "llvmpipe"},
                          {"LIBGL_ALWAYS_SOFTWARE", "1"},
                          {"MESA_LOADER_DRIVER_OVERRIDE", std::nullopt}}};
}

}  // namespace retrace
