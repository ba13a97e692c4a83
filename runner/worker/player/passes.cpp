#include "player/passes.hpp"

#include <utility>

#include "base/text.hpp"

namespace retrace {

PassCutter::Meaning PassCutter::meaning_of(const std::string& name) {
  const Function* function = find_function(name);
  if (function == nullptr) {
    const bool changes_nothing = contains(name, "Get") || contains(name, "Query") || !is_window_system_function(name);
    return changes_nothing ? Meaning::other : Meaning::cut;
  }
  const std::string_view canonical = function->canonical().name;
  if (canonical == "glBindFramebuffer") return Meaning::bind_framebuffer;
  if (canonical == "glEnable") return Meaning::enable;
  if (canonical.starts_with("glBindImageTexture")) return Meaning::bind_images;
  for (const char* part : {"BindBufferBase", "BindBufferRange", "BindBuffers", "TransformFeedbackBuffer"}) {
    if (contains(canonical, part)) return Meaning::bind_buffers;
  }
  for (const char* part : {"FramebufferTexture", "FramebufferRenderbuffer", "DeleteFramebuffers", "DiscardFramebuffer",
                           "Invalidate", "CopyTex", "CopyImage", "ReadPixels", "ReadnPixels", "TextureBarrier",
                           "BindTransformFeedback", "EndTransformFeedback", "MemoryBarrier"}) {
    if (contains(canonical, part)) return Meaning::cut;
  }
  return Meaning::other;
}

PassCutter::Role PassCutter::role_of_render(const Step& step) {
  const Function& function = *functions_.get(step.call, find_function);
  const Render kind = step.render.kind;
  Role role;
  for (const char* parameter : {"framebuffer", "drawFramebuffer"}) {
    if (const int index = function.index_of(parameter); index >= 0) role.framebuffer = step.call[index].integer();
  }
  role.ends_pass_after = role.framebuffer || kind == Render::blit || kind == Render::dispatch;
  role.ends_pass_before = role.ends_pass_after || (kind == Render::clear && pass_has_draws_);
  return role;
}

bool PassCutter::cuts(const Call& call) {
  const std::int64_t first = call[0].integer();
  switch (meanings_.get(call, meaning_of)) {
    case Meaning::enable:
      used_.window_depth |= first == GL_DEPTH_TEST;
      used_.window_stencil |= first == GL_STENCIL_TEST;
      return false;
    case Meaning::bind_framebuffer:
      return first != GL_READ_FRAMEBUFFER && std::exchange(bound_framebuffer_, call[1].integer()) != call[1].integer();
    case Meaning::bind_buffers:
      used_.buffers |= first != GL_UNIFORM_BUFFER;
      return first != GL_UNIFORM_BUFFER;
    case Meaning::bind_images:
      used_.images = true;
      return true;
    case Meaning::cut:
      bound_framebuffer_.reset();
      return true;
    default:
      return false;
  }
}

PassCutter::Role PassCutter::role_of(const Step& step) {
  Role role = step.render.starts ? role_of_render(step) : Role{.ends_pass_before = cuts(step.call) || step.ends_frame};
  if (std::exchange(thread_, step.call.thread) != step.call.thread) {
    bound_framebuffer_.reset();
    role.ends_pass_before = true;
  }
  if (role.ends_pass_before) pass_has_draws_ = false;
  pass_has_draws_ |= step.render.ends && step.render.kind == Render::draw;
  return role;
}

}  // namespace retrace
