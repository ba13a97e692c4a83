#include "gl/blank_window.hpp"

#include <array>

#include "gl/messages.hpp"
#include "gl/readback.hpp"

namespace retrace {
namespace {

void unmask_color(const Features& features, Restorer& restorer) {
  std::array<GLboolean, 4> mask{GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE};
  const auto open = mask;
  glGetBooleanv(GL_COLOR_WRITEMASK, mask.data());
  if (mask == open) return;
  // The other draw buffers keep their own masks.
  const auto set = [is_indexed = features.since(30, 32)](const std::array<GLboolean, 4>& to) {
    is_indexed ? glColorMaski(0, to[0], to[1], to[2], to[3]) : glColorMask(to[0], to[1], to[2], to[3]);
  };
  set(open);
  restorer.at_end([=] { set(mask); });
}

void unmask_stencil(const Features& features, Restorer& restorer) {
  constexpr GLint kAllPlanes = 0xFF;
  if ((get_integer(GL_STENCIL_WRITEMASK) & kAllPlanes) == kAllPlanes) return;
  restorer.set(GL_STENCIL_WRITEMASK, kAllPlanes, [has_faces = features.since(20, 20)](GLint mask) {
    has_faces ? glStencilMaskSeparate(GL_FRONT, mask) : glStencilMask(mask);
  });
}

void use_zero_clear_values(const Features& features, Restorer& restorer) {
  std::array<GLfloat, 4> color{};
  GLfloat depth = 1;
  glGetFloatv(GL_COLOR_CLEAR_VALUE, color.data());
  glGetFloatv(GL_DEPTH_CLEAR_VALUE, &depth);
  const auto set = [es = features.profile.es](const std::array<GLfloat, 4>& to_color, GLfloat to_depth) {
    glClearColor(to_color[0], to_color[1], to_color[2], to_color[3]);
    es ? glClearDepthf(to_depth) : glClearDepth(to_depth);
  };
  set({}, 0);
  restorer.at_end([=] { set(color, depth); });
  restorer.set(GL_STENCIL_CLEAR_VALUE, 0, [](GLint value) { glClearStencil(value); });
}

}  // namespace

void blank_window(const Context& context, bool is_new) {
  if (context.is_busy()) return;
  const Features& features = context.features;
  constexpr GLbitfield kAll = GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT;
  if (is_new) {
    features.profile.es ? glClearDepthf(0) : glClearDepth(0);
    glClear(kAll);
    return features.profile.es ? glClearDepthf(1) : glClearDepth(1);
  }
  const OwnCalls own(context);
  Restorer restorer;
  if (features.framebuffers) {
    restorer.set(GL_DRAW_FRAMEBUFFER_BINDING, 0, [&](GLint name) {
      glBindFramebuffer(features.read_framebuffer ? GL_DRAW_FRAMEBUFFER : GL_FRAMEBUFFER, name);
    });
  }
  use_plain_blits(features, restorer);
  unmask_color(features, restorer);
  unmask_stencil(features, restorer);
  restorer.set(GL_DEPTH_WRITEMASK, GL_TRUE, [](GLint writes) { glDepthMask(writes); });
  use_zero_clear_values(features, restorer);
  glClear(kAll);
}

}  // namespace retrace
