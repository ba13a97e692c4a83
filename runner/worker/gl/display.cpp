#include "gl/display.hpp"

#include <algorithm>
#include <vector>

#include "base/image.hpp"
#include "base/text.hpp"

namespace retrace {
namespace {

std::string last_egl_error() {
  constexpr const char* kNames[] = {"SUCCESS",       "NOT_INITIALIZED", "BAD_ACCESS",        "BAD_ALLOC",
                                    "BAD_ATTRIBUTE", "BAD_CONFIG",      "BAD_CONTEXT",       "BAD_CURRENT_SURFACE",
                                    "BAD_DISPLAY",   "BAD_MATCH",       "BAD_NATIVE_PIXMAP", "BAD_NATIVE_WINDOW",
                                    "BAD_PARAMETER", "BAD_SURFACE",     "CONTEXT_LOST"};
  const auto index = static_cast<std::size_t>(eglGetError() - EGL_SUCCESS);
  return index < std::size(kNames) ? fmt::format("EGL_{}", kNames[index]) : "an unknown EGL error";
}

bool offers(EGLDisplay display, std::string_view extension) {
  const char* extensions = eglQueryString(display, EGL_EXTENSIONS);
  return extensions != nullptr && contains(split(extensions, ' '), extension);
}

bool starts(EGLDisplay display) {
  EGLint major = 0;
  EGLint minor = 0;
  return display != EGL_NO_DISPLAY && eglInitialize(display, &major, &minor) == EGL_TRUE;
}

EGLDisplay open_display(const Library& library) {
  const auto on_platform = reinterpret_cast<PFNEGLGETPLATFORMDISPLAYEXTPROC>(library.find("eglGetPlatformDisplayEXT"));
  if (on_platform != nullptr && offers(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
    EGLDisplay display = on_platform(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (starts(display)) return display;
  }
  if (EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY); starts(display)) return display;
  const std::string error = last_egl_error();
  if (on_platform != nullptr && offers(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
    EGLDeviceEXT device = nullptr;
    EGLint count = 0;
    if (eglQueryDevicesEXT(1, &device, &count) == EGL_TRUE && count > 0) {
      EGLDisplay display = on_platform(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
      if (starts(display)) return display;
    }
  }
  fail("the EGL driver does not start ({})", error);
}

void bind_api(const Profile& profile) {
  if (eglBindAPI(profile.es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) != EGL_TRUE) {
    fail("the trace needs {}, and the driver does not offer that API", name_of(profile));
  }
}

}  // namespace

std::string name_of(const Profile& profile) {
  return fmt::format("OpenGL {}{}.{}{}", profile.es ? "ES " : "", profile.major, profile.minor,
                     profile.core ? " core" : "");
}

Display::Display(const fs::path& egl_library, const fs::path& gl_library)
    : library_(egl_library, gl_library), display_(open_display(library_)) {}

int Display::attribute_of(EGLConfig config, EGLint attribute) const {
  EGLint value = 0;
  eglGetConfigAttrib(display_, config, attribute, &value);
  return value;
}

bool Display::has_srgb_surfaces() const { return offers(display_, "EGL_KHR_gl_colorspace"); }

EGLConfig Display::choose_config(const Profile& profile, int samples) const {
  const EGLint api = !profile.es ? EGL_OPENGL_BIT : profile.major < 2 ? EGL_OPENGL_ES_BIT : EGL_OPENGL_ES2_BIT;
  // clang-format off
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, api,
                           EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8,
                           EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8, EGL_NONE};
  // clang-format on
  std::vector<EGLConfig> configs(1024);
  EGLint count = 0;
  if (eglChooseConfig(display_, wanted, configs.data(), static_cast<EGLint>(configs.size()), &count) != EGL_TRUE ||
      count <= 0) {
    fail("the driver has no RGBA8 pbuffer with depth and stencil for {}", name_of(profile));
  }
  // EGL puts deeper colours first, and they would round differently.
  const auto unfitness = [&](EGLConfig config) {
    const int extra_samples = samples_of(config) - samples;
    return std::tuple(attribute_of(config, EGL_RED_SIZE), extra_samples < 0, std::abs(extra_samples),
                      attribute_of(config, EGL_DEPTH_SIZE));
  };
  return *std::min_element(configs.begin(), configs.begin() + count,
                           [&](EGLConfig left, EGLConfig right) { return unfitness(left) < unfitness(right); });
}

EglObject Display::create_context(const Profile& profile, EGLConfig config, EGLContext share_with, bool debug) const {
  bind_api(profile);
  std::vector<EGLint> attributes{EGL_CONTEXT_MAJOR_VERSION, profile.major};
  const auto add = [&](EGLint key, EGLint value) { attributes.insert(attributes.end(), {key, value}); };
  if (profile.minor != 0) add(EGL_CONTEXT_MINOR_VERSION, profile.minor);
  if (!profile.es && profile.major * 10 + profile.minor >= 32) {
    add(EGL_CONTEXT_OPENGL_PROFILE_MASK,
        profile.core ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT : EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT);
  }
  const EGLint flags = (profile.forward_compatible ? EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR : 0) |
                       (debug ? EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR : 0);
  if (flags != 0) add(EGL_CONTEXT_FLAGS_KHR, flags);
  attributes.push_back(EGL_NONE);
  EGLContext context = eglCreateContext(display_, config, share_with, attributes.data());
  if (context == EGL_NO_CONTEXT) {
    fail("the trace needs an {} context, and the driver refuses it ({})", name_of(profile), last_egl_error());
  }
  return {context, [display = display_](EGLContext old) { eglDestroyContext(display, old); }};
}

EglObject Display::create_surface(EGLConfig config, int width, int height, bool srgb) const {
  if (width > kMaxImageSide || height > kMaxImageSide || std::int64_t{width} * height > kMaxImagePixels) {
    fail("a window of {}x{} is past the limit of {} pixels a side and {} in all; a fixed window size avoids this",
         width, height, kMaxImageSide, kMaxImagePixels);
  }
  if (srgb && !has_srgb_surfaces()) {
    fail("the trace needs an sRGB window, and the driver lacks EGL_KHR_gl_colorspace");
  }
  // A pbuffer without pixels is legal, and not every driver survives one.
  const EGLint attributes[] = {EGL_WIDTH,
                               std::max(width, 1),
                               EGL_HEIGHT,
                               std::max(height, 1),
                               srgb ? EGL_GL_COLORSPACE : EGL_NONE,
                               EGL_GL_COLORSPACE_SRGB,
                               EGL_NONE};
  EGLSurface surface = eglCreatePbufferSurface(display_, config, attributes);
  if (surface == EGL_NO_SURFACE) fail("the driver refuses a {}x{} surface ({})", width, height, last_egl_error());
  return {surface, [display = display_](EGLSurface old) { eglDestroySurface(display, old); }};
}

void Display::make_current(const Profile& profile, EGLContext context, EGLSurface draw, EGLSurface read) const {
  bind_api(profile);
  if (eglMakeCurrent(display_, draw, read, context) != EGL_TRUE) {
    fail("the driver cannot make the context current ({})", last_egl_error());
  }
}

void Display::release_current() const { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); }

void Display::swap_buffers(EGLSurface surface) const { eglSwapBuffers(display_, surface); }

}  // namespace retrace
