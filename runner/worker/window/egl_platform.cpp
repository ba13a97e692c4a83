#include "window/egl_platform.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "window/window_system.hpp"

namespace retrace {
namespace {

EGLDisplay started(EGLDisplay display) {
  EGLint major = 0;
  EGLint minor = 0;
  return display != EGL_NO_DISPLAY && eglInitialize(display, &major, &minor) == EGL_TRUE ? display : EGL_NO_DISPLAY;
}

bool is_software(EGLDeviceEXT device) {
  const char* extensions = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
  return extensions != nullptr && contains(extensions, "EGL_MESA_device_software");
}

bool runs_on(EGLDisplay display, EGLDeviceEXT device) {
  EGLAttrib own = 0;
  return eglQueryDisplayAttribEXT(display, EGL_DEVICE_EXT, &own) == EGL_TRUE &&
         own == reinterpret_cast<EGLAttrib>(device);
}

PFNEGLGETPLATFORMDISPLAYEXTPROC platform_opener(const Library& library) {
  return reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(library.find("eglGetPlatformDisplayEXT"));
}

std::vector<EGLDeviceEXT> egl_devices(const Library& library) {
  if (platform_opener(library) == nullptr || !egl_offers(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) return {};
  std::vector<EGLDeviceEXT> devices(64);
  EGLint count = 0;
  if (eglQueryDevicesEXT(static_cast<EGLint>(devices.size()), devices.data(), &count) != EGL_TRUE) return {};
  devices.resize(count);
  return devices;
}

}  // namespace

std::string last_egl_error() {
  constexpr const char* kNames[] = {"SUCCESS",       "NOT_INITIALIZED", "BAD_ACCESS",        "BAD_ALLOC",
                                    "BAD_ATTRIBUTE", "BAD_CONFIG",      "BAD_CONTEXT",       "BAD_CURRENT_SURFACE",
                                    "BAD_DISPLAY",   "BAD_MATCH",       "BAD_NATIVE_PIXMAP", "BAD_NATIVE_WINDOW",
                                    "BAD_PARAMETER", "BAD_SURFACE",     "CONTEXT_LOST"};
  const auto index = static_cast<std::size_t>(eglGetError() - EGL_SUCCESS);
  return index < std::size(kNames) ? fmt::format("EGL_{}", kNames[index]) : "an unknown EGL error";
}

bool egl_offers(EGLDisplay display, std::string_view extension) {
  const char* extensions = eglQueryString(display, EGL_EXTENSIONS);
  return extensions != nullptr && contains(split(extensions, ' '), extension);
}

EGLDisplay open_egl_display(const Library& library, const DriverRequest& request) {
  const std::vector<EGLDeviceEXT> devices = egl_devices(library);
  const auto start_on = [&](EGLenum platform, void* native) {
    return started(platform_opener(library)(platform, native, nullptr));
  };
  if (request.device) {
    EGLDisplay display = start_on(EGL_PLATFORM_DEVICE_EXT, devices.at(*request.device));
    if (display == EGL_NO_DISPLAY) fail("the EGL device does not start ({})", last_egl_error());
    return display;
  }
  if (platform_opener(library) != nullptr && egl_offers(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
    // Mesa's software drivers are opened as a device: without one, Mesa 25 and 26 give multisampled pbuffers no pixels.
    const auto software = std::ranges::find_if(devices, is_software);
    const bool is_certain =
        software != devices.end() && (devices.size() == 1 || environment_variable("LIBGL_ALWAYS_SOFTWARE") == "1");
    EGLDisplay display = is_certain ? EGL_NO_DISPLAY : start_on(EGL_PLATFORM_SURFACELESS_MESA, nullptr);
    if (is_certain || (display != EGL_NO_DISPLAY && software != devices.end() && runs_on(display, *software))) {
      if (!is_certain) eglTerminate(display);
      display = start_on(EGL_PLATFORM_DEVICE_EXT, *software);
    }
    if (display != EGL_NO_DISPLAY) return display;
  }
  if (EGLDisplay display = started(eglGetDisplay(EGL_DEFAULT_DISPLAY))) return display;
  const std::string error = last_egl_error();
  if (EGLDisplay display = devices.empty() ? EGL_NO_DISPLAY : start_on(EGL_PLATFORM_DEVICE_EXT, devices[0]))
    return display;
  fail("the EGL driver does not start ({})", error);
}

EglFacts describe_egl(const DriverRequest& request) {
  const Library library(request);
  EglFacts facts{.device_count = static_cast<int>(egl_devices(library).size())};
  try {
    const char* apis = eglQueryString(open_egl_display(library, request), EGL_CLIENT_APIS);
    facts.has_es = apis == nullptr || contains(apis, "OpenGL_ES");
  } catch (const Error&) {  // The replay will say why, and another device may still start.
  }
  return facts;
}

}  // namespace retrace
