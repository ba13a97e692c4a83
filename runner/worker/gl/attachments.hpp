#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gl/windows.hpp"

namespace retrace {

/// What is attached to a framebuffer object, by real names.
struct AttachedImage {
  GLuint object = 0;
  bool is_texture = false;
  GLint level = 0;
  GLenum face = 0;
  GLint layer = 0;

  bool operator==(const AttachedImage&) const = default;
  RETRACE_FIELDS(object, is_texture, level, face, layer)
};

/// One image of a framebuffer of the current context.
struct RenderTarget {
  enum class Aspect { color, depth, stencil };

  GLuint framebuffer = 0;  ///< A real name; 0 is the window.
  GLenum point = 0;        ///< Such as GL_COLOR_ATTACHMENT0; for the window's colour, the buffer to read.
  Aspect aspect = Aspect::color;
  int width = 0;
  int height = 0;
  int samples = 0;
  GLenum internal_format = 0;  ///< 0 where the context cannot tell.
  GLenum component_type = GL_UNSIGNED_NORMALIZED;
  AttachedImage image;

  /// "color0", "depth" or "stencil".
  std::string name() const;
  /// Such as "GL_RGBA8".
  std::string format_name() const;
  RETRACE_FIELDS(framebuffer, point, aspect, width, height, samples, internal_format, component_type, image)
};

/// Binds a framebuffer for reading while it lives. Where the context has one binding only, that one.
class ReadBinding {
 public:
  ReadBinding(const Features& features, GLuint framebuffer);
  ReadBinding(const ReadBinding&) = delete;
  ReadBinding& operator=(const ReadBinding&) = delete;
  ~ReadBinding();

  GLenum target() const { return target_; }

 private:
  GLenum target_;
  std::optional<GLuint> before_;
};

// These need an OwnCalls around them and a context that is not busy. They leave the state as they find it.

/// 0 is the window.
GLuint bound_draw_framebuffer(const Features& features);

/// Colour attachments in order, then depth and stencil. None for a window that the context does not have.
std::vector<RenderTarget> targets_of(const Current& current, GLuint framebuffer);

/// What the bound draw framebuffer, or else the window, shows first: its first draw buffer, or its depth where it has
/// no colour. Throws an Error if there is nothing to see.
RenderTarget visible_target(const Current& current, bool window);

}  // namespace retrace
