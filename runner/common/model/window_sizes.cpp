#include "model/window_sizes.hpp"

#include <algorithm>
#include <cmath>

#include "base/image.hpp"
#include "model/function.hpp"

namespace retrace {
namespace {

/// The far edge of a viewport along one axis.
std::int64_t viewport_edge(std::span<const Value> box, std::size_t axis) {
  if (box.size() < 4) return 0;
  const double edge = static_cast<float>(box[axis].number() + box[axis + 2].number());  // As eglretrace rounds.
  return std::isfinite(edge) ? static_cast<std::int64_t>(std::clamp(edge, 0.0, 1e9)) : 0;
}

}  // namespace

WindowSizes::Meaning WindowSizes::meaning_of(const std::string& name) {
  if (is_window_system_function(name)) return Meaning::window_system;
  if (name.starts_with("glBindFramebuffer")) return Meaning::bind;
  if (name.starts_with("glDeleteFramebuffers")) return Meaning::deletion;
  const Function* function = find_function(name);
  const std::string_view canonical = function != nullptr ? function->canonical().name : "";
  if (canonical == "glViewport") return Meaning::viewport;
  if (canonical.starts_with("glViewportIndexedf") || canonical == "glViewportArrayv") return Meaning::indexed_viewport;
  if (canonical == "glBlitFramebuffer") return Meaning::blit;
  return canonical == "glBlitNamedFramebuffer" ? Meaning::named_blit : Meaning::other;
}

void WindowSizes::follow(const Call& call, std::uint32_t thread) {
  constexpr std::int64_t kReadFramebuffer = 0x8CA8;
  const Meaning meaning = meanings_.get(call, meaning_of);
  if (meaning == Meaning::other) return;
  Current& current = threads_[thread];
  if (meaning == Meaning::window_system) return follow_window_system(decoder_.decode(call), current);
  if (!current.draw_framebuffer) return;

  std::int64_t& bound = *current.draw_framebuffer;
  const auto is_bound = [&](const Value& name) { return name.integer() == bound; };
  if (meaning == Meaning::bind && call[0].integer() != kReadFramebuffer) bound = call[1].integer();
  if (meaning == Meaning::deletion && std::ranges::any_of(call[1].items(), is_bound)) bound = 0;
  if (!current.window || (meaning == Meaning::named_blit ? call[1].integer() : bound) != 0) return;

  if (meaning == Meaning::blit || meaning == Meaning::named_blit) {
    const std::size_t x0 = meaning == Meaning::blit ? 4 : 6;
    const auto edge = [&](std::size_t from) { return std::max(call[from].integer(), call[from + 2].integer()); };
    grow(call, *current.window, edge(x0), edge(x0 + 1));
  } else if (meaning == Meaning::viewport || (meaning == Meaning::indexed_viewport && call[0].integer() == 0)) {
    const Value& last = call[call.arguments.size() - 1];
    const auto box =
        last.has_items() ? last.items() : call.arguments.last(std::min<std::size_t>(4, call.arguments.size()));
    grow(call, *current.window, viewport_edge(box, 0), viewport_edge(box, 1));
  }
}

void WindowSizes::follow_window_system(const WindowEvent& event, Current& current) {
  const auto forget = [this](Handle drawable) {
    windows_.erase(drawable);
    ++generations_[drawable];
  };
  if (const auto* made = std::get_if<window::CreateContext>(&event)) {
    draw_framebuffers_.erase(made->context);
  } else if (const auto* chosen = std::get_if<window::MakeCurrent>(&event)) {
    std::shared_ptr<std::int64_t>& framebuffer = draw_framebuffers_[chosen->context];
    if (!framebuffer) framebuffer = std::make_shared<std::int64_t>();
    current = chosen->context == 0 ? Current() : Current{framebuffer, window_of(chosen->draw)};
  } else if (const auto* drawable = std::get_if<window::CreateDrawable>(&event)) {
    forget(drawable->drawable);
    if (const auto window = window_of(drawable->drawable)) window->is_pbuffer = drawable->is_pbuffer;
  } else if (const auto* destroyed = std::get_if<window::DestroyDrawable>(&event)) {
    forget(destroyed->drawable);
  }
}

std::shared_ptr<WindowSizes::Window> WindowSizes::window_of(Handle handle) {
  if (handle == 0) return nullptr;
  std::shared_ptr<Window>& window = windows_[handle];
  if (!window) {
    window = std::make_shared<Window>(
        Window{{{handle, generations_[handle]}, first_window_side(fixed_width_), first_window_side(fixed_height_)}});
  }
  return window;
}

void WindowSizes::grow(const Call& call, Window& window, std::int64_t width, std::int64_t height) {
  if (window.is_pbuffer || width <= 0 || height <= 0) return;
  WindowGrowth& size = window.size;
  width = fixed_width_ > 0 ? size.width : std::max<std::int64_t>(width, size.width);
  height = fixed_height_ > 0 ? size.height : std::max<std::int64_t>(height, size.height);
  if (width == size.width && height == size.height) return;
  require_possible_window(call.place(), width, height);
  size = {size.window, static_cast<int>(width), static_cast<int>(height)};
  growths_[call.number] = size;
}

void require_possible_window(const Place& place, std::int64_t width, std::int64_t height) {
  if (width <= kMaxImageSide && height <= kMaxImageSide && width * height <= kMaxImagePixels) return;
  fail_at(place,
          "a window of {}x{} is past the limit of {} pixels a side and {} in all; a fixed window size avoids this",
          width, height, kMaxImageSide, kMaxImagePixels);
}

}  // namespace retrace
