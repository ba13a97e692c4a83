// The GL calls that show how large a window is, which buffers it has, and which of them are in use.
#include <epoxy/gl.h>

#include <algorithm>
#include <cmath>

#include "model/frames.hpp"
#include "model/function.hpp"
#include "model/window_survey.hpp"

namespace retrace {
namespace {

/// `box` is x, y, width and height.
WindowSizes::Reach reach_of_viewport(const Call& call, std::span<const Value> box) {
  const auto far_edge = [&](std::size_t axis) -> std::int64_t {
    const double edge = static_cast<float>(box[axis].number() + box[axis + 2].number());  // As eglretrace rounds.
    return std::isfinite(edge) ? static_cast<std::int64_t>(std::clamp(edge, 0.0, 1e9)) : 0;
  };
  if (box.size() < 4) return {};
  return {far_edge(0), far_edge(1), box[0].number() < 0 || box[1].number() < 0, call.number};
}

WindowSizes::Reach reach_of_blit(const Call& call, std::size_t x0) {
  const auto edges = [&](std::size_t from) {
    return std::minmax<std::int64_t>(
        {static_cast<GLint>(call[from].integer()), static_cast<GLint>(call[from + 2].integer())});
  };
  return {edges(x0).second, edges(x0 + 1).second, edges(x0).first < 0 || edges(x0 + 1).first < 0, call.number};
}

bool is_front(std::int64_t buffer) { return buffer == GL_FRONT || buffer == GL_FRONT_LEFT; }

bool reads_pixels(std::string_view function) {
  return function.starts_with("glReadPixels") || function.starts_with("glReadnPixels") ||
         function.starts_with("glAccum") || function.starts_with("glBlit") ||
         (function.starts_with("glCopy") && !function.starts_with("glCopyImage") &&
          function.find("Buffer") == std::string_view::npos);
}

bool is_destination_alpha(const Value& factor) {
  return factor.integer() == GL_DST_ALPHA || factor.integer() == GL_ONE_MINUS_DST_ALPHA ||
         factor.integer() == GL_SRC_ALPHA_SATURATE;
}

std::optional<Trait> trait_of_integer(std::int64_t name, const Profile& profile) {
  if (name == GL_SAMPLES) return Trait::samples;
  if (name == GL_SAMPLE_BUFFERS) return Trait::sample_buffers;
  if (name == GL_DOUBLEBUFFER && !profile.es) return Trait::double_buffer;
  // Without the old functions, these queries fail, and the trace holds whatever the variable held.
  if (profile.core || profile.forward_compatible || (!profile.es && profile.major == 3 && profile.minor == 1))
    return {};
  if (name == GL_RED_BITS) return Trait::red_bits;
  if (name == GL_ALPHA_BITS) return Trait::alpha_bits;
  if (name == GL_DEPTH_BITS) return Trait::depth_bits;
  return name == GL_STENCIL_BITS ? std::optional(Trait::stencil_bits) : std::nullopt;
}

std::optional<Trait> trait_of_attachment(std::int64_t attachment, std::int64_t name, std::int64_t answer) {
  const bool is_absent = name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE && answer == GL_NONE;
  if (attachment == GL_DEPTH && (is_absent || name == GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE)) return Trait::depth_bits;
  if (attachment == GL_STENCIL && (is_absent || name == GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE))
    return Trait::stencil_bits;
  if (attachment != GL_BACK && attachment != GL_BACK_LEFT && attachment != GL_FRONT_LEFT) return {};
  if (name == GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE) return Trait::red_bits;
  return name == GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE ? std::optional(Trait::alpha_bits) : std::nullopt;
}

}  // namespace

WindowSurvey::Meaning WindowSurvey::meaning_of(const std::string& name) {
  using enum Meaning;
  static const std::map<std::string_view, Meaning> meanings = {
      {"glViewport", viewport},
      {"glViewportIndexedf", indexed_viewport},
      {"glViewportIndexedfv", indexed_viewport},
      {"glViewportArrayv", indexed_viewport},
      {"glBlitFramebuffer", blit},
      {"glBlitNamedFramebuffer", named_blit},
      {"glEnable", enable},
      {"glPushAttrib", push},
      {"glPopAttrib", pop},
      {"glNewList", new_list},
      {"glEndList", end_list},
      {"glDrawBuffer", draw_buffer},
      {"glDrawBuffers", draw_buffer},
      {"glNamedFramebufferDrawBuffer", draw_buffer},
      {"glNamedFramebufferDrawBuffers", draw_buffer},
      {"glFramebufferDrawBufferEXT", draw_buffer},
      {"glReadBuffer", read_buffer},
      {"glNamedFramebufferReadBuffer", read_buffer},
      {"glFramebufferReadBufferEXT", read_buffer},
      {"glGetIntegerv", integer_query},
      {"glGetFramebufferAttachmentParameteriv", attachment_query}};
  if (is_window_system_function(name)) return window_system;
  if (const FrameEnd end = frame_end_of(name); end != FrameEnd::none) return end == FrameEnd::swap ? frame_end : flush;
  if (name.starts_with("glBlendFunc")) return blend;
  if (name.starts_with("glBindFramebuffer")) return bind;
  if (name.starts_with("glDeleteFramebuffers")) return deletion;
  const Function* function = find_function(name);
  if (function == nullptr) return other;
  if (const auto found = meanings.find(function->canonical().name); found != meanings.end()) return found->second;
  if (function->render == Render::none && reads_pixels(name)) return read;
  if (function->render == Render::clear && !name.starts_with("glClearNamed")) return clear;
  return function->render == Render::draw ? draw : other;
}

void WindowSurvey::follow_render(const Call& call, Meaning meaning, const Current& current) {
  Context& context = *current.context;
  WindowSizes::Target target = current.target();
  if (context.reads_front && current.read && reads_pixels(call.name())) current.read->uses_front = true;
  if (meaning == Meaning::viewport || meaning == Meaning::indexed_viewport) {
    if (meaning == Meaning::indexed_viewport && call[0].integer() != 0) return;
    const Value& last = call[call.arguments.size() - 1];
    const WindowSizes::Reach reach = reach_of_viewport(
        call, last.has_items() ? last.items() : call.arguments.last(std::min<std::size_t>(4, call.arguments.size())));
    // Lists are not followed when they are called.
    if (context.only_compiles) return sizes_.fit(call, target.bound_window(), reach);
    return sizes_.set_viewport(call, target, context.viewport, reach);
  }
  if (meaning == Meaning::named_blit) target.is_offscreen = call[1].integer() != 0;
  if (meaning == Meaning::blit || meaning == Meaning::named_blit) {
    context.viewport.was_used_elsewhere |= target.is_offscreen;
    sizes_.fit(call, target.bound_window(), reach_of_blit(call, meaning == Meaning::blit ? 4 : 6));
  } else if (context.only_compiles) {
    return;
  } else if (meaning == Meaning::draw) {
    sizes_.draw(call, target, context.viewport);
  } else {
    sizes_.clear(call, target, context.viewport);
  }
  if (!current.draw || target.is_offscreen) return;
  (context.draw_buffer == Buffer::front ? current.draw->uses_front : current.draw->uses_back) = true;
}

void WindowSurvey::follow_state(const Call& call, Meaning meaning, const Current& current) {
  constexpr std::size_t kDeepestStack = 64;
  Context& context = *current.context;
  const std::int64_t first = call[0].integer();
  if (meaning == Meaning::blend) {
    history_.blends_by_destination_alpha |= std::ranges::any_of(call.arguments, is_destination_alpha);
  } else if (meaning == Meaning::read) {
    // Many programs choose the front buffer for a screenshot that they never take.
    if (context.reads_front && current.read) current.read->uses_front = true;
  } else if (meaning == Meaning::enable) {
    if (!first_test_ && (first == GL_DEPTH_TEST || first == GL_STENCIL_TEST)) first_test_ = call.number;
  } else if (meaning == Meaning::bind) {
    if (first != GL_READ_FRAMEBUFFER) context.draw_framebuffer = call[1].integer();
    if (first != GL_DRAW_FRAMEBUFFER) context.read_framebuffer = call[1].integer();
  } else if (meaning == Meaning::deletion) {
    for (const Value& name : call[1].items()) {
      if (name.integer() == context.draw_framebuffer) context.draw_framebuffer = 0;
      if (name.integer() == context.read_framebuffer) context.read_framebuffer = 0;
    }
  } else if (meaning == Meaning::new_list || meaning == Meaning::end_list) {
    context.only_compiles = meaning == Meaning::new_list && call[1].integer() == GL_COMPILE;
  } else if (context.only_compiles || history_.rules == WindowRules::eglretrace) {
    return;
  } else if (meaning == Meaning::push) {
    // The buffers that are saved under a framebuffer object are its own.
    const std::int64_t mask = context.draw_framebuffer == 0 ? first : first & GL_VIEWPORT_BIT;
    if (context.attribute_stack.size() < kDeepestStack) context.attribute_stack.emplace_back(mask, context);
  } else if (meaning == Meaning::pop) {
    if (context.attribute_stack.empty()) return;
    const auto [mask, saved] = context.attribute_stack.back();
    context.attribute_stack.pop_back();
    if ((mask & GL_VIEWPORT_BIT) != 0 && saved.viewport.reach.call != context.viewport.reach.call) {
      sizes_.retire(current.target(), context.viewport);
      context.viewport = saved.viewport;
    }
    const Buffer drawn = (mask & GL_COLOR_BUFFER_BIT) != 0 ? saved.draw_buffer : context.draw_buffer;
    const bool reads_front = (mask & GL_PIXEL_MODE_BIT) != 0 ? saved.reads_front : context.reads_front;
    if (drawn != context.draw_buffer || reads_front != context.reads_front)
      choose_buffers(call, current, drawn, reads_front);
  } else {
    const bool to_draw = meaning == Meaning::draw_buffer;
    const bool names_framebuffer = call.name().find("Framebuffer") != std::string::npos;
    if (context.profile.es || (names_framebuffer ? first
                               : to_draw         ? context.draw_framebuffer
                                                 : context.read_framebuffer) != 0)
      return;
    const Value& last = call[call.arguments.size() - 1];
    const std::int64_t buffer = (last.items().empty() ? last : last.items()[0]).integer();
    const bool is_both = buffer == GL_FRONT_AND_BACK || buffer == GL_LEFT;
    const Buffer drawn = !to_draw           ? context.draw_buffer
                         : is_front(buffer) ? Buffer::front
                         : is_both          ? Buffer::both
                                            : Buffer::back;
    const bool reads_front = to_draw ? context.reads_front : is_front(buffer) || is_both;
    if (drawn != context.draw_buffer || reads_front != context.reads_front)
      choose_buffers(call, current, drawn, reads_front);
  }
}

void WindowSurvey::choose_buffers(const Call& call, const Current& current, Buffer draw_buffer, bool reads_front) {
  Context& context = *current.context;
  history_.buffer_choices[call.number] = {draw_buffer == Buffer::front, reads_front,
                                          context.draw_buffer == Buffer::both};
  context.draw_buffer = draw_buffer;
  context.reads_front = reads_front;
}

void WindowSurvey::follow_answer(const Call& call, Meaning meaning, const Current& current) {
  constexpr std::int64_t kMostBitsOrSamples = 64;
  Context& context = *current.context;
  const auto answers = call[call.arguments.size() - 1].items();
  if (answers.empty() || !current.draw || context.draw_framebuffer != 0 || history_.rules == WindowRules::eglretrace)
    return;
  const std::int64_t answer = answers[0].integer();
  const auto trait = meaning == Meaning::integer_query
                         ? trait_of_integer(call[0].integer(), context.profile)
                         : trait_of_attachment(call[1].integer(), call[2].integer(), answer);
  if (!trait || answer < 0 || answer > kMostBitsOrSamples) return;
  if (context.answers->told.try_emplace(*trait, static_cast<int>(answer)).second) history_.evidence.insert(call.number);
}

}  // namespace retrace
