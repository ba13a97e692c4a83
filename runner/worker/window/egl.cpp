#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "model/window_history.hpp"
#include "window/code_owner.hpp"
#include "window/egl_platform.hpp"
#include "window/window_system.hpp"

namespace retrace {
namespace {

void bind_api(const Profile& profile) {
  if (eglBindAPI(profile.es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) != EGL_TRUE) {
    fail("the trace needs {}, and the driver does not offer that API", name_of(profile));
  }
}

/// Windows are pbuffers too.
class Egl : public WindowSystem {
 public:
  explicit Egl(const DriverRequest& request) : library_(request), display_(open_egl_display(library_, request)) {}
  Egl(const Egl&) = delete;
  Egl& operator=(const Egl&) = delete;
  ~Egl() override { eglTerminate(display_); }

  void* find_function(const char* name) const override { return library_.find(name); }
  PixelFormat choose_format(const Profile& profile, const Visual& visual) const override;
  bool has_srgb_surfaces(const PixelFormat& format) const override;
  NativeObject create_context(const Profile& profile, const PixelFormat& format, const NativeObject& share_with,
                              bool debug) const override;
  NativeObject create_surface(const PixelFormat& format, int width, int height, bool srgb) const override;
  bool has_images() const override { return egl_offers(display_, "EGL_KHR_gl_texture_2D_image"); }
  NativeObject create_image(const NativeObject& context, const ImageSource& source) const override;
  void make_current(const Profile& profile, const NativeObject& context, const NativeObject& draw,
                    const NativeObject& read) const override;
  void release_current() const override { eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT); }
  void swap_buffers(const NativeObject& surface) const override { eglSwapBuffers(display_, surface.get()); }

 private:
  int attribute_of(EGLConfig config, EGLint attribute) const;

  Library library_;
  EGLDisplay display_;
};

int Egl::attribute_of(EGLConfig config, EGLint attribute) const {
  EGLint value = 0;
  eglGetConfigAttrib(display_, config, attribute, &value);
  return value;
}

PixelFormat Egl::choose_format(const Profile& profile, const Visual& visual) const {
  const EGLint api = !profile.es ? EGL_OPENGL_BIT : profile.major < 2 ? EGL_OPENGL_ES_BIT : EGL_OPENGL_ES2_BIT;
  const EGLint color = std::min(visual.red_bits, 8);
  // clang-format off
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, api,
                           EGL_RED_SIZE, color, EGL_GREEN_SIZE, color, EGL_BLUE_SIZE, color,
                           EGL_ALPHA_SIZE, std::min(visual.alpha_bits, 8), EGL_DEPTH_SIZE, std::min(visual.depth_bits, 24),
                           EGL_STENCIL_SIZE, std::min(visual.stencil_bits, 8), EGL_NONE};
  // clang-format on
  std::vector<EGLConfig> configs(1024);
  EGLint count = 0;
  if (eglChooseConfig(display_, wanted, configs.data(), static_cast<EGLint>(configs.size()), &count) != EGL_TRUE ||
      count <= 0) {
    fail("the driver lacks {}, or has no pbuffer for it with the colour, depth and stencil that the window needs",
         name_of(profile));
  }
  std::vector<PixelFormat> formats;
  for (EGLConfig config : std::span(configs).first(count)) {
    formats.push_back({config, attribute_of(config, EGL_SAMPLES), attribute_of(config, EGL_RED_SIZE),
                       attribute_of(config, EGL_ALPHA_SIZE), attribute_of(config, EGL_DEPTH_SIZE),
                       attribute_of(config, EGL_STENCIL_SIZE)});
  }
  // EGL puts deeper colours first, and they would round differently.
  return std::ranges::min(formats, {}, [&](const PixelFormat& format) {
    const int extra_samples = format.samples - visual.samples;
    return std::tuple(format.alpha_bits > 0 && visual.alpha_bits == 0, std::abs(format.red_bits - visual.red_bits),
                      extra_samples < 0, std::abs(extra_samples), std::abs(format.depth_bits - visual.depth_bits),
                      format.stencil_bits);
  });
}

/// Mesa 25 and 26 name the extension, and have sRGB for windows only.
bool Egl::has_srgb_surfaces(const PixelFormat& format) const {
  if (!egl_offers(display_, "EGL_KHR_gl_colorspace")) return false;
  const EGLint attributes[] = {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_GL_COLORSPACE, EGL_GL_COLORSPACE_SRGB, EGL_NONE};
  EGLSurface surface = eglCreatePbufferSurface(display_, format.native, attributes);
  if (surface != EGL_NO_SURFACE) eglDestroySurface(display_, surface);
  return surface != EGL_NO_SURFACE;
}

NativeObject Egl::create_context(const Profile& profile, const PixelFormat& format, const NativeObject& share_with,
                                 bool debug) const {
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
  EGLContext context = eglCreateContext(display_, format.native, share_with.get(), attributes.data());
  if (context == EGL_NO_CONTEXT) {
    fail("the trace needs an {} context, and the driver refuses it ({})", name_of(profile), last_egl_error());
  }
  return {context, [display = display_](EGLContext old) { eglDestroyContext(display, old); }};
}

NativeObject Egl::create_surface(const PixelFormat& format, int width, int height, bool srgb) const {
  require_possible_window({}, width, height);
  if (srgb && !has_srgb_surfaces(format)) {
    fail("the trace needs an sRGB window, and the driver has no sRGB pbuffers");
  }
  // A pbuffer without pixels is legal, and not every driver survives one.
  const EGLint attributes[] = {EGL_WIDTH,
                               std::max(width, 1),
                               EGL_HEIGHT,
                               std::max(height, 1),
                               srgb ? EGL_GL_COLORSPACE : EGL_NONE,
                               EGL_GL_COLORSPACE_SRGB,
                               EGL_NONE};
  EGLSurface surface = eglCreatePbufferSurface(display_, format.native, attributes);
  if (surface == EGL_NO_SURFACE) fail("the driver refuses a {}x{} surface ({})", width, height, last_egl_error());
  return {surface, [display = display_](EGLSurface old) { eglDestroySurface(display, old); }};
}

NativeObject Egl::create_image(const NativeObject& context, const ImageSource& source) const {
  if (!has_images()) return nullptr;
  const bool is_renderbuffer = source.target == GL_RENDERBUFFER;
  const EGLenum kind = is_renderbuffer                  ? EGL_GL_RENDERBUFFER_KHR
                       : source.target == GL_TEXTURE_2D ? EGL_GL_TEXTURE_2D_KHR
                       : source.target == GL_TEXTURE_3D
                           ? EGL_GL_TEXTURE_3D_KHR
                           : EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X_KHR + source.target - GL_TEXTURE_CUBE_MAP_POSITIVE_X;
  std::vector<EGLint> attributes{EGL_IMAGE_PRESERVED_KHR, EGL_TRUE};
  if (!is_renderbuffer) attributes.insert(attributes.end(), {EGL_GL_TEXTURE_LEVEL_KHR, source.level});
  if (source.target == GL_TEXTURE_3D) attributes.insert(attributes.end(), {EGL_GL_TEXTURE_ZOFFSET_KHR, source.layer});
  attributes.push_back(EGL_NONE);
  EGLImageKHR image = eglCreateImageKHR(display_, context.get(), kind, reinterpret_cast<EGLClientBuffer>(source.name),
                                        attributes.data());
  if (image == EGL_NO_IMAGE_KHR) return nullptr;
  return {image, [display = display_](EGLImageKHR old) { eglDestroyImageKHR(display, old); }};
}

void Egl::make_current(const Profile& profile, const NativeObject& context, const NativeObject& draw,
                       const NativeObject& read) const {
  bind_api(profile);
  if (eglMakeCurrent(display_, draw.get(), read.get(), context.get()) != EGL_TRUE) {
    fail("the driver cannot make the context current ({})", last_egl_error());
  }
}

}  // namespace

std::unique_ptr<WindowSystem> open_window_system(const DriverRequest& request) {
  const CodeOwner in(CodeOwner::driver);
  return std::make_unique<Egl>(request);
}

}  // namespace retrace
