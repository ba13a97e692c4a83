#include "model/window_sizes.hpp"

#include <algorithm>

namespace retrace {

using Basis = WindowSizes::Window::Basis;

void WindowSizes::tell(const Call& call, Window& window, std::int64_t width, std::int64_t height) {
  if (history_.rules == WindowRules::eglretrace || window.is_pbuffer || (width <= 0 && height <= 0)) return;
  width = width > 0 ? width : window.size.width;
  height = height > 0 ? height : window.size.height;
  if (!call.fake && !is_possible_window(width, height)) return;  // What a query leaves behind when it fails.
  resize(call.place(), window, width, height);
  window.basis = Basis::told;
  window.told_at = call.number;
  // Between its first query and its first frame, a window manager may well resize the window.
  window.is_settled = window.was_swapped && !call.fake;
  if (call.fake) history_.evidence.insert(call.number);
}

void WindowSizes::set_viewport(const Call& call, const Target& target, Viewport& viewport, const Reach& reach) {
  if (history_.rules == WindowRules::eglretrace) return fit(call, target.bound_window(), reach);
  retire(target, viewport);
  viewport = {reach, target.window, target.is_offscreen};
  // The recorder adds the viewport that GL gave a new context, which is the size of its window.
  if (call.fake && target.bound_window() != nullptr) tell(call, *target.window, reach.right, reach.top);
}

/// A clear fills the window whatever the viewport is, so it speaks only for one that no other target has used.
void WindowSizes::retire(const Target& target, const Viewport& viewport) {
  Window* const window = viewport.set_for.get();
  if (window == nullptr || viewport.was_used_elsewhere) return;
  const bool is_only_clue =
      window->basis != Basis::told && !viewport.was_set_offscreen && target.bound_window() == window;
  if (viewport.clear || is_only_clue)
    fit({.call = viewport.clear.value_or(viewport.reach.call)}, *window, viewport.reach, Basis::drawn);
}

void WindowSizes::draw(const Call& call, const Target& target, Viewport& viewport) {
  viewport.was_used_elsewhere |= target.bound_window() != viewport.set_for.get();
  fit(call, target.bound_window(), viewport.reach);
}

void WindowSizes::clear(const Call& call, const Target& target, Viewport& viewport) {
  Window* const window = target.bound_window();
  if (window == viewport.set_for.get()) {
    viewport.clear = call.number;
  } else {
    viewport.was_used_elsewhere = true;
  }
  if (window != nullptr && window->basis == Basis::nothing) fit(call.place(), *window, viewport.reach, Basis::guess);
}

void WindowSizes::end_frame(const Target& target, const Viewport& viewport) {
  if (viewport.clear) retire(target, viewport);
  if (target.window && target.window->basis == Basis::nothing && !target.is_offscreen)
    fit({.call = viewport.reach.call}, *target.window, viewport.reach, Basis::guess);
}

void WindowSizes::fit(const Call& call, Window* window, const Reach& reach) {
  if (window == nullptr) return;
  const bool fits = reach.right <= window->size.width && reach.top <= window->size.height;
  if (!fits || window->basis < Basis::drawn) fit(call.place(), *window, reach, Basis::drawn);
}

void WindowSizes::fit(const Place& place, Window& window, const Reach& reach, Basis basis) {
  if (window.is_pbuffer || reach.right <= 0 || reach.top <= 0) return;
  // A window whose size is known grows only by what may have followed a resize.
  if (window.basis == Basis::told && (window.is_settled || reach.call < window.told_at || reach.starts_outside ||
                                      !is_possible_window(reach.right, reach.top))) {
    return;
  }
  const bool follows_application = history_.rules == WindowRules::application;
  const WindowSize least = follows_application && window.basis < Basis::drawn ? WindowSize() : window.size;
  const bool was_guessed = window.basis == Basis::guess;
  window.basis = std::max(window.basis, basis);
  const bool has_changed = resize(place, window, std::max<std::int64_t>(reach.right, least.width),
                                  std::max<std::int64_t>(reach.top, least.height));
  if ((has_changed || was_guessed) && follows_application) history_.evidence.insert({reach.call, *place.call});
}

bool WindowSizes::resize(const Place& place, Window& window, std::int64_t width, std::int64_t height) {
  if (spec_.width > 0) width = spec_.width;
  if (spec_.height > 0) height = spec_.height;
  if (width == window.size.width && height == window.size.height) return false;
  require_possible_window(place, width, height);
  window.size = {static_cast<int>(width), static_cast<int>(height)};
  history_.sizes[history_.rules == WindowRules::eglretrace ? *place.call : frame_start_][window.id] = window.size;
  return true;
}

}  // namespace retrace
