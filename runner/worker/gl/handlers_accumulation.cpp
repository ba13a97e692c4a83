// No pbuffer has an accumulation buffer, so the replayer keeps one of its own, with the usual 16 bits a channel.
#include <algorithm>
#include <array>
#include <cmath>

#include "gl/handlers.hpp"
#include "gl/readback.hpp"

namespace retrace {
namespace {

constexpr float kOne = 32767;

std::int16_t stored(float value) {
  return static_cast<std::int16_t>(std::isnan(value) ? 0 : std::clamp(value, -kOne, kOne));
}

/// Null where the call is the driver's to refuse or to compile.
std::shared_ptr<Drawable> window_of(const Invocation& call) {
  const Context& context = call.context;
  auto window = back_of(call.windows.current().draw);
  const bool can_accumulate = call.windows.rules() == WindowRules::application && context.features.is_compatibility() &&
                              !context.is_busy() && window && bound_draw_framebuffer(context.features) == 0;
  if (!can_accumulate) return nullptr;
  window->accumulation.resize(std::size_t{4} * window->width * window->height);
  return window;
}

/// The part of the window that the scissor test lets through, from the lower left.
Rect scissored(const Drawable& window) {
  std::array<GLint, 4> box{0, 0, window.width, window.height};
  if (glIsEnabled(GL_SCISSOR_TEST) == GL_TRUE) glGetIntegerv(GL_SCISSOR_BOX, box.data());
  const auto within = [](std::int64_t edge, int side) {
    return static_cast<int>(std::clamp<std::int64_t>(edge, 0, side));
  };
  const int x = within(box[0], window.width);
  const int y = within(box[1], window.height);
  return {x, y, within(std::int64_t{box[0]} + box[2], window.width) - x,
          within(std::int64_t{box[1]} + box[3], window.height) - y};
}

/// `visit` gets each channel of each pixel in the scissor box, and its index among those of the window.
void for_each_value(Drawable& window, const auto& visit) {
  const Rect part = scissored(window);
  for (int y = part.y; y < part.y + part.height; ++y) {
    const std::size_t first = (static_cast<std::size_t>(y) * window.width + part.x) * 4;
    for (std::size_t i = first; i < first + std::size_t{4} * part.width; ++i) visit(window.accumulation[i], i);
  }
}

void add_colors(Invocation& call, Drawable& window, float factor, bool replaces) {
  const Current current = call.windows.current();
  const auto source = back_of(current.read).get() == &window ? current.read : current.draw;
  Pixels pixels;
  call.windows.borrow({current.context, source, source}, [&] {
    const OwnCalls own(call.context);
    pixels = read_target(call.windows, targets_of(call.windows.current(), 0).front());
  });
  for_each_value(window, [&](std::int16_t& value, std::size_t i) {
    const std::int16_t added = stored(static_cast<float>(pixels.data[i]) / 255 * (factor * kOne));
    value = replaces ? added : stored(static_cast<float>(value + added));
  });
}

void return_colors(Invocation& call, Drawable& window, float factor) {
  std::vector<GLubyte> colors(window.accumulation.size());
  for_each_value(window, [&](std::int16_t value, std::size_t i) {
    colors[i] =
        static_cast<GLubyte>(std::lrint(std::clamp(static_cast<float>(value) * (factor / kOne), 0.0F, 1.0F) * 255));
  });
  const Rect part = scissored(window);
  std::array<GLboolean, 4> mask{};
  glGetBooleanv(GL_COLOR_WRITEMASK, mask.data());
  const Drawable& drawn = *call.windows.current().draw;
  call.windows.in_own_context(drawn, drawn, [&] {
    glPushAttrib(GL_SCISSOR_BIT | GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glScissor(part.x, part.y, part.width, part.height);
    glColorMask(mask[0], mask[1], mask[2], mask[3]);
    glDrawPixels(window.width, window.height, GL_RGBA, GL_UNSIGNED_BYTE, colors.data());
    glPopAttrib();
  });
}

void accumulate(Invocation& call) {
  const auto window = window_of(call);
  const std::int64_t operation = call["op"].integer();
  const auto factor = static_cast<float>(call["value"].number());
  if (!window || operation < GL_ACCUM || operation > GL_ADD) {
    if (call.context.list_mode != 0) {
      call.warn_of_failure(
          "the driver's windows have no accumulation buffer, and retrace's own cannot be used from a display list");
    } else if (call.windows.rules() == WindowRules::eglretrace) {
      call.warn_of_failure("by eglretrace's rules the window has no accumulation buffer, so the call does nothing");
    }
    return void(call.run());
  }
  if (operation == GL_RETURN) {
    // Mesa 22, for one, sums in linear light, and its colours are up to 73 levels brighter than the specification's.
    call.warn_of_failure(
        "the driver's windows have no accumulation buffer, so retrace summed the colours itself, and the recording's "
        "driver may have drawn others");
    return return_colors(call, *window, factor);
  }
  if (operation == GL_ACCUM || operation == GL_LOAD) return add_colors(call, *window, factor, operation == GL_LOAD);
  for_each_value(*window, [&](std::int16_t& value, std::size_t) {
    const auto before = static_cast<float>(value);
    value = stored(operation == GL_MULT ? before * factor : before + factor * kOne);
  });
}

void clear(Invocation& call) {
  call.run();
  if ((call.call[0].integer() & GL_ACCUM_BUFFER_BIT) == 0) return;
  const auto window = window_of(call);
  if (!window) return;
  std::array<GLfloat, 4> color{};
  glGetFloatv(GL_ACCUM_CLEAR_VALUE, color.data());
  for_each_value(*window, [&](std::int16_t& value, std::size_t i) { value = stored(color[i % 4] * kOne); });
}

}  // namespace

void add_accumulation_handlers(Handlers& handlers) {
  handlers.add({"glAccum"}, accumulate);
  handlers.add({"glClear"}, clear);
}

}  // namespace retrace
