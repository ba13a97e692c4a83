#include "compat/mobilegl/presets.hpp"

#include "manifest/driver_choice.hpp"

namespace retrace {
namespace {

/// The caller's value wins.
void add_default(DriverPart& part, const std::string& name, const std::string& value) {
  part.environment[name] = environment_variable(name).value_or(value);
}

DriverPart mobilegl_backend(const std::string& name, const fs::path& library) {
  const bool vulkan = name == kDirectVulkan;
  DriverPart part{.libraries = {library},
                  .environment = {{"MOBILEGL_BACKEND_TYPE", name},
                                  {"MOBILEGL_LOG_FILE_PATH", "{logs}/mobilegl.log"},
                                  {"MOBILEGL_TRACE_SKIP_AUTODESTROY", "1"},
                                  {"MOBILEGL_PIPE_VERIFY", std::nullopt},
                                  {"MOBILEGL_TRANSPORT", std::nullopt},
                                  {"EGL_PLATFORM", "surfaceless"}},
                  .choosing_variables = {"MOBILEGL_BACKEND_TYPE", "MOBILEGL_PIPE_VERIFY", "MOBILEGL_TRANSPORT"},
                  .proof = {.renderer_has = {vulkan ? "Magma" : "Espryt"},
                            .log_has = {"Active backend type set to " + name},
                            .vulkan_device = vulkan},
                  .uses_vulkan = vulkan,
                  .install_hint = "check that --mobilegl-library names a build of libMobileGL.so for this machine"};
  add_default(part, "MOBILEGL_VALIDATE_SPIRV", "1");
  add_default(part, "MESA_GL_VERSION_OVERRIDE", "3.3");
  add_default(part, "MESA_GLSL_VERSION_OVERRIDE", "330");
  if (vulkan) {
    add_default(part, "MOBILEGL_MAGMA_R11G11B10F_FALLBACK", "1");
    part.install_hint += ", and one whose DirectVulkan has pbuffers, as those after June 2026 do";
  }
  return part;
}

// A build without a feature ignores its variable, so each lane has a line that the log must hold.
DriverPart mobilegl_split_lane(const std::string& transport, const fs::path& library) {
  DriverPart part{.environment = {{"MOBILEGL_TRANSPORT", transport}},
                  .proof = {.log_has = {fmt::format("MOBILEGL_TRANSPORT={} - the MGPipe record stream", transport)},
                            .log_lacks = {"Fatal{", "MGWIRE-FLOOR unsound-serial-complete"}}};
  if (transport == kSpawn) {
    add_default(part, "MOBILEGL_IPC_SERVER_PATH", library.parent_path() / "libMobileGLServer.so");
    const bool over_tcp = environment_variable("MOBILEGL_IPC_CONTROL").value_or("").starts_with("tcp://");
    part.proof.log_has.emplace_back(over_tcp ? "control=tcp data=stream server="
                                             : "spawn ARMED - the server role runs in pid ");
  }
  // A role that wrote no log would count as one without faults.
  part.proof.log_files = {"mobilegl.client.log", "mobilegl.server.log"};
  return part;
}

}  // namespace

Presets mobilegl_presets(const fs::path& library) {
  const std::string path = library_path(library);
  return {.arguments = {"--mobilegl-library", path},
          .backends = {{kDirectGles, mobilegl_backend(kDirectGles, path)},
                       {kDirectVulkan, mobilegl_backend(kDirectVulkan, path)}},
          .lanes = {{kMonolith, {}},
                    {kVerify,
                     {.environment = {{"MOBILEGL_PIPE_VERIFY", "1"}},
                      .proof = {.log_has = {"MGPipe: verify armed"}, .log_lacks = {"Fatal{"}}}},
                    {kInproc, mobilegl_split_lane(kInproc, path)},
                    {kSpawn, mobilegl_split_lane(kSpawn, path)}},
          .for_coherent_maps = {{"MOBILEGL_COHERENT_AS_FLUSH", "1"}},
          .for_angle_lod_bias = {{"MOBILEGL_ESPRYT_AVOID_EXPLICIT_LOD_BIAS", "1"}}};
}

}  // namespace retrace
