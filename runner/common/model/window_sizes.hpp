#pragma once

#include <memory>
#include <optional>

#include "model/window_history.hpp"

namespace retrace {

/// A trace does not record how large its windows are. This works it out, and writes it into a WindowHistory.
/// docs/windows.md gives the rules.
class WindowSizes {
 public:
  struct Window {
    /// What its size rests on, from the weakest.
    enum class Basis : std::uint8_t { nothing, guess, drawn, told };

    WindowId id;
    WindowSize size;
    bool is_pbuffer = false;
    Basis basis = Basis::nothing;
    CallNumber told_at = 0;
    bool was_swapped = false;
    bool is_settled = false;  ///< Its size was asked for in this frame, which is not its first.
  };

  /// The far corner of a viewport or of a blit.
  struct Reach {
    std::int64_t right = 0;
    std::int64_t top = 0;
    bool starts_outside = false;
    CallNumber call = 0;
  };

  /// Viewport 0 of a context, and what it has been used for.
  struct Viewport {
    Reach reach;
    std::shared_ptr<Window> set_for;  ///< The window that was current then.
    bool was_set_offscreen = false;
    bool was_used_elsewhere = false;
    std::optional<CallNumber> clear;  ///< Of that window.
  };

  /// Where renders go.
  struct Target {
    std::shared_ptr<Window> window;
    bool is_offscreen = false;  ///< A framebuffer object is bound.

    Window* bound_window() const { return is_offscreen || !window || window->is_pbuffer ? nullptr : window.get(); }
  };

  /// Both must outlive it.
  WindowSizes(const ReplaySpec& spec, WindowHistory& history) : spec_(spec), history_(history) {}

  void start_frame(CallNumber call) { frame_start_ = call; }

  // These throw an Error for a window that is too large.

  /// A side that is 0 is not told.
  void tell(const Call& call, Window& window, std::int64_t width, std::int64_t height);
  void set_viewport(const Call& call, const Target& target, Viewport& viewport, const Reach& reach);
  /// For a viewport that is about to be replaced.
  void retire(const Target& target, const Viewport& viewport);
  void draw(const Call& call, const Target& target, Viewport& viewport);
  void clear(const Call& call, const Target& target, Viewport& viewport);
  /// Enlarges the window to hold what `call` draws there.
  void fit(const Call& call, Window* window, const Reach& reach);
  void end_frame(const Target& target, const Viewport& viewport);

 private:
  void fit(const Place& place, Window& window, const Reach& reach, Window::Basis basis);
  bool resize(const Place& place, Window& window, std::int64_t width, std::int64_t height);

  const ReplaySpec& spec_;
  WindowHistory& history_;
  CallNumber frame_start_ = 0;
};

}  // namespace retrace
