#pragma once

#include <epoxy/egl.h>

#include <memory>

#include "gl/library.hpp"
#include "model/window_system.hpp"

namespace retrace {

/// An EGL context or surface, destroyed with its last owner. The Display must outlive it.
using EglObject = std::shared_ptr<void>;

/// The driver's EGL display, which needs no screen. Making it loads the driver. Failures are Errors.
class Display {
 public:
  Display(const fs::path& egl_library, const fs::path& gl_library);

  const Library& library() const { return library_; }

  /// RGBA8 with 24 bits of depth and 8 of stencil, and as near to `samples` as the driver has.
  EGLConfig choose_config(const Profile& profile, int samples) const;
  bool has_srgb_surfaces() const;
  int samples_of(EGLConfig config) const { return attribute_of(config, EGL_SAMPLES); }

  EglObject create_context(const Profile& profile, EGLConfig config, EGLContext share_with, bool debug) const;
  /// Windows are pbuffers too.
  EglObject create_surface(EGLConfig config, int width, int height, bool srgb) const;
  void make_current(const Profile& profile, EGLContext context, EGLSurface draw, EGLSurface read) const;
  void release_current() const;
  void swap_buffers(EGLSurface surface) const;

 private:
  int attribute_of(EGLConfig config, EGLint attribute) const;

  Library library_;
  EGLDisplay display_ = EGL_NO_DISPLAY;
};

/// Such as "OpenGL ES 3.2" or "OpenGL 4.5 core".
std::string name_of(const Profile& profile);

}  // namespace retrace
