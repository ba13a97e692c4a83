#include "player/passes.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "model/frames.hpp"

namespace retrace {

PassCutter::Known PassCutter::look_up(const std::string& name) {
  const Function* function = find_function(name);
  const FrameEnd frame_end = frame_end_of(name);
  if (frame_end != FrameEnd::none) return {frame_end == FrameEnd::swap ? Meaning::swap : Meaning::flush};
  if (function == nullptr) {
    const bool changes_nothing = contains(name, "Get") || contains(name, "Query") || !is_window_system_function(name);
    return {changes_nothing ? Meaning::other : Meaning::cut};
  }
  const std::string_view canonical = function->canonical().name;
  const std::map<std::string_view, Meaning> meanings = {{"glBegin", Meaning::begin},
                                                        {"glEnd", Meaning::end},
                                                        {"glNewList", Meaning::new_list},
                                                        {"glEndList", Meaning::end_list},
                                                        {"glBindFramebuffer", Meaning::bind_framebuffer},
                                                        {"glBindBufferBase", Meaning::bind_buffers},
                                                        {"glBindBufferRange", Meaning::bind_buffers},
                                                        {"glBindBuffersBase", Meaning::bind_buffers},
                                                        {"glBindBuffersRange", Meaning::bind_buffers},
                                                        {"glEnable", Meaning::enable}};
  if (meanings.contains(canonical)) return {meanings.at(canonical)};
  if (function->render != Render::none) return {Meaning::render, function};
  if (canonical.starts_with("glBindImageTexture") || contains(canonical, "TransformFeedbackBuffer")) {
    return {canonical.starts_with("glBindImage") ? Meaning::bind_images : Meaning::bind_buffers};
  }
  for (const char* part : {"FramebufferTexture", "FramebufferRenderbuffer", "DeleteFramebuffers", "DiscardFramebuffer",
                           "Invalidate", "CopyTex", "CopyImage", "ReadPixels", "ReadnPixels", "TextureBarrier",
                           "BindTransformFeedback", "EndTransformFeedback", "MemoryBarrier"}) {
    if (contains(canonical, part)) return {Meaning::cut};
  }
  return {};
}

/// A list that is compiled and run at once is one render, since nothing can be read back inside it.
PassCutter::Role PassCutter::role_in_list(Meaning meaning) {
  if (meaning != Meaning::end_list) return {};
  return {.ends_render = std::exchange(list_mode_, 0) == GL_COMPILE_AND_EXECUTE, .kind = Render::draw};
}

PassCutter::Role PassCutter::role_of_render(const Call& call, const Function& function) const {
  Role role{.starts_render = true, .ends_render = true, .kind = function.render};
  for (const char* parameter : {"framebuffer", "drawFramebuffer"}) {
    if (const int index = function.index_of(parameter); index >= 0) role.framebuffer = call[index].integer();
  }
  role.ends_pass_after = role.framebuffer || role.kind == Render::blit || role.kind == Render::dispatch;
  role.ends_pass_before = role.ends_pass_after || (role.kind == Render::clear && pass_has_draws_);
  return role;
}

bool PassCutter::cuts(const Call& call, Meaning meaning) {
  const std::int64_t first = call[0].integer();
  switch (meaning) {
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
    case Meaning::flush:
      return !has_swapped_;
    case Meaning::swap:
      has_swapped_ = true;
      return true;
    case Meaning::cut:
      bound_framebuffer_.reset();
      return true;
    default:
      return false;
  }
}

PassCutter::Role PassCutter::role_of(const Call& call) {
  const std::size_t index = call.signature->index;
  if (index >= known_.size()) known_.resize(index + 1);
  if (!known_[index]) known_[index] = look_up(call.name());
  const auto [meaning, function] = *known_[index];

  Role role;
  if (list_mode_ != 0 && call.thread == thread_) {
    role = role_in_list(meaning);
  } else if (meaning == Meaning::render) {
    role = role_of_render(call, *function);
  } else if (meaning == Meaning::begin || meaning == Meaning::end) {
    role = {.starts_render = meaning == Meaning::begin, .ends_render = meaning == Meaning::end, .kind = Render::draw};
  } else if (meaning == Meaning::new_list) {
    list_mode_ = call[1].integer() == GL_COMPILE_AND_EXECUTE ? GL_COMPILE_AND_EXECUTE : GL_COMPILE;
    role = {.starts_render = list_mode_ == GL_COMPILE_AND_EXECUTE, .kind = Render::draw};
  } else {
    role.ends_pass_before = cuts(call, meaning);
  }
  if (std::exchange(thread_, call.thread) != call.thread) {
    bound_framebuffer_.reset();
    role.ends_pass_before = true;
  }
  if (role.ends_pass_before) pass_has_draws_ = false;
  pass_has_draws_ |= role.ends_render && role.kind == Render::draw;
  return role;
}

}  // namespace retrace
