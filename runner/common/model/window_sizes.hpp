#pragma once

#include <compare>
#include <map>
#include <memory>
#include <unordered_map>

#include "model/per_function.hpp"
#include "model/window_system.hpp"

namespace retrace {

/// One drawable of a trace. Applications use a handle again for another.
struct WindowId {
  Handle handle = 0;
  std::uint32_t generation = 0;  ///< How often the handle was created or destroyed before.
  auto operator<=>(const WindowId&) const = default;
};

struct WindowGrowth {
  WindowId window;
  int width = 0;
  int height = 0;
};

/// By the call that asks for it.
using WindowGrowths = std::map<CallNumber, WindowGrowth>;

/// A trace does not record how large its windows are. As in eglretrace, a window grows to hold viewport 0 and the
/// destination of a blit, while no framebuffer object is bound. It must hear the calls of a trace in order.
class WindowSizes {
 public:
  /// A side that is not 0 is fixed.
  WindowSizes(int width, int height) : fixed_width_(width), fixed_height_(height) {}

  /// `thread` is the one that the call is replayed on. Throws an Error for a window that is too large.
  void follow(const Call& call, std::uint32_t thread);
  const WindowGrowths& growths() const { return growths_; }

 private:
  enum class Meaning { other, window_system, viewport, indexed_viewport, blit, named_blit, bind, deletion };
  struct Window {
    WindowGrowth size;
    bool is_pbuffer = false;
  };
  struct Current {
    std::shared_ptr<std::int64_t> draw_framebuffer;  ///< It belongs to the context.
    std::shared_ptr<Window> window;
  };

  static Meaning meaning_of(const std::string& name);
  void follow_window_system(const WindowEvent& event, Current& current);
  std::shared_ptr<Window> window_of(Handle handle);
  void grow(const Call& call, Window& window, std::int64_t width, std::int64_t height);

  const int fixed_width_;
  const int fixed_height_;
  PerFunction<Meaning> meanings_;
  WindowDecoder decoder_;
  std::unordered_map<Handle, std::shared_ptr<std::int64_t>> draw_framebuffers_;  ///< By context.
  std::unordered_map<Handle, std::shared_ptr<Window>> windows_;
  std::unordered_map<Handle, std::uint32_t> generations_;
  std::unordered_map<std::uint32_t, Current> threads_;
  WindowGrowths growths_;
};

inline int first_window_side(int fixed) { return fixed > 0 ? fixed : kFirstWindowSide; }

/// Throws an Error for a size past the limits of a picture.
void require_possible_window(const Place& place, std::int64_t width, std::int64_t height);

}  // namespace retrace
