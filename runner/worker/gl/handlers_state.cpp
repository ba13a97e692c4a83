// State that the replayer must know of, such as when calls of its own are not allowed.
#include <algorithm>
#include <cmath>

#include "gl/handlers.hpp"

namespace retrace {
namespace {

void switch_capability(Invocation& call) {
  const std::int64_t capability = call.call[0].integer();
  if (capability != GL_DEBUG_OUTPUT && capability != GL_DEBUG_OUTPUT_SYNCHRONOUS) call.run();
}

void begin_primitive(Invocation& call) {
  const std::uint64_t errors = call.messages.error_count();
  call.prepare();
  call.messages.drop_own_errors(call.context);
  call.enter_driver();  // glGetError would be an error after it.
  // A glBegin that is only compiled, or that the driver refused, does not begin anything.
  if (call.context.list_mode != GL_COMPILE && call.messages.error_count() == errors) call.context.in_begin_end = true;
  call.messages.check(call.context);
}

void end_primitive(Invocation& call) {
  call.context.client_arrays.fresh.clear();
  call.run();
  call.context.in_begin_end = false;
  call.messages.check(call.context);
}

/// The control points of an evaluator lie `stride` values apart in each direction.
void define_map(Invocation& call) {
  constexpr std::int64_t kComponents[] = {4, 1, 3, 1, 2, 3, 4, 3, 4};  // From GL_MAP1_COLOR_4 and GL_MAP2_COLOR_4 on.
  const bool is_surface = call.function.index_of("uorder") >= 0;
  const auto kind =
      static_cast<std::size_t>(call["target"].integer() - (is_surface ? GL_MAP2_COLOR_4 : GL_MAP1_COLOR_4));
  const auto reach = [&](const char* order, const char* stride) {
    return (std::clamp<std::int64_t>(call[order].integer(), 1, 1 << 20) - 1) *
           std::clamp<std::int64_t>(call[stride].integer(), 0, INT32_MAX);
  };
  const std::int64_t needed = (kind < std::size(kComponents) ? kComponents[kind] : 0) + reach("order", "stride") +
                              reach("uorder", "ustride") + reach("vorder", "vstride");
  // apitrace records no points for a call that GL refuses, and then none are read.
  const auto recorded = static_cast<std::int64_t>(call["points"].items().size());
  if (recorded > 0 && recorded < needed) fail("`points` holds {} values, and the call reads {}", recorded, needed);
  call.prepare();
  if (recorded == 0) call.slot("points").bits = 0;
  call.invoke();
}

/// Unlike core framebuffers, those of EXT_framebuffer_object are shared between contexts.
void generate_shared_framebuffers(Invocation& call) {
  call.run();
  NameMap& shared = call.context.group->names[static_cast<std::size_t>(ObjectClass::framebuffer)];
  for (const Value& name : call.call[1].items()) {
    shared.set(name.integer(), call.context.real_name(ObjectClass::framebuffer, name.integer()));
  }
}

void generate_range(Invocation& call) {
  const std::uint64_t first = call.run();
  NameMap& names = call.context.names(call.function.result_class);
  for (std::int64_t i = 1; first != 0 && i < std::min<std::int64_t>(call.call[0].integer(), 1 << 20); ++i) {
    names.set(call.call.result.integer() + i, first + i);
  }
}

void note_texture_size(Invocation& call) {
  call.run();
  if (call.context.features.texture_level_queries) return;
  const bool is_flat = call["target"].integer() == GL_TEXTURE_2D;
  const GLint texture = get_integer(is_flat ? GL_TEXTURE_BINDING_2D : GL_TEXTURE_BINDING_CUBE_MAP);
  const auto first = static_cast<GLint>(call["level"].integer());
  for (GLint step = 0; step < std::clamp<std::int64_t>(call["levels"].integer(), 1, 31); ++step) {
    const auto side = [&](const char* name) { return std::max(static_cast<GLint>(call[name].integer()) >> step, 1); };
    call.context.group->texture_sizes[{texture, first + step}] = {side("width"), side("height")};
  }
}

void check_framebuffer(Invocation& call) {
  const std::uint64_t status = call.run();
  if (call.call.result.integer() == GL_FRAMEBUFFER_COMPLETE && status != GL_FRAMEBUFFER_COMPLETE) {
    const std::string text =
        fmt::format("the framebuffer was complete in the recording, and is not on this driver ({:#x})", status);
    call.failures.add_incomplete_framebuffer(call.context, call.messages.add("warning", text));
  }
}

}  // namespace

void add_state_handlers(Handlers& handlers) {
  handlers.add({"glEnable", "glDisable"}, switch_capability);
  handlers.add({"glBegin"}, begin_primitive);
  handlers.add({"glEnd"}, end_primitive);
  handlers.add({"glMap1f", "glMap1d", "glMap2f", "glMap2d"}, define_map);
  handlers.add({"glGenFramebuffersEXT"}, generate_shared_framebuffers);
  handlers.add({"glGenFragmentShadersATI", "glGenVertexShadersEXT"}, generate_range);
  handlers.add({"glTexImage2D", "glTexStorage2D", "glCopyTexImage2D"}, note_texture_size);
  handlers.add({"glCheckFramebufferStatus", "glCheckNamedFramebufferStatus"}, check_framebuffer);

  handlers.add({"glBeginConditionalRender"}, [](Invocation& call) {
    call.run();
    call.context.last_condition = {call.real_name(0), static_cast<GLenum>(call.call[1].integer())};
  });
  handlers.add({"glEGLImageTargetTexture2DOES", "glEGLImageTargetRenderbufferStorageOES",
                "glEGLImageTargetTexStorageEXT", "glEGLImageTargetTextureStorageEXT"},
               [](Invocation& call) { call.images.attach(call); });
  // It only marks the end of a frame, and drivers that know the name raise an error for it.
  handlers.add({"glFrameTerminatorGREMEDY"}, [](Invocation&) { glFlush(); });
}

}  // namespace retrace
