#include "window/egl_platform.hpp"

#include "base/text.hpp"

namespace retrace {
namespace {

bool starts(EGLDisplay display) {
  EGLint major = 0;
  EGLint minor = 0;
  return display != EGL_NO_DISPLAY && eglInitialize(display, &major, &minor) == EGL_TRUE;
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

EGLDisplay open_egl_display(const Library& library, const DriverRequest&) {
  const auto on_platform = reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(library.find("eglGetPlatformDisplayEXT"));
  if (on_platform != nullptr && egl_offers(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
    EGLDisplay display = on_platform(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (starts(display)) return display;
  }
  if (EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY); starts(display)) return display;
  const std::string error = last_egl_error();
  if (on_platform != nullptr && egl_offers(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    if (eglQueryDevicesEXT(1, &device, &count) == EGL_TRUE && count > 0) {
      EGLDisplay display = on_platform(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
      if (starts(display)) return display;
    }
  }
  fail("the EGL driver does not start ({})", error);
}

}  // namespace retrace
