#pragma once

#include <compare>
#include <map>
#include <set>
#include <utility>

#include "model/window_system.hpp"

namespace retrace {

/// One drawable of a trace. Applications use a handle again for another.
struct WindowId {
  Handle handle = 0;
  std::uint32_t generation = 0;  ///< How often the handle was created or destroyed before.
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 of the generated comparison for a pointer.
  auto operator<=>(const WindowId&) const = default;
};

struct WindowSize {
  int width = 0;
  int height = 0;
  bool operator==(const WindowSize&) const = default;
};

/// Which buffers of its window a context uses.
struct BufferChoice {
  bool draws_front = false;
  bool reads_front = false;
  bool drew_both = false;  ///< Up to now, draws went to the front as well as the back.
  bool operator==(const BufferChoice&) const = default;
};

/// What a replay must know of the windows beforehand, since a trace shows it too late or only by its use of them.
struct WindowHistory {
  struct Context {
    Visual visual;
    std::size_t share_group = 0;  ///< The one that it is in at last.
  };

  WindowRules rules = WindowRules::application;
  /// By the call from which they hold: under eglretrace's rules the one that asks for more, else the first of a frame.
  std::map<CallNumber, std::map<WindowId, WindowSize>> sizes;

  // The rest is empty under eglretrace's rules.

  std::map<std::pair<CallNumber, Handle>, Context> contexts;  ///< By the call that creates or first names each.
  std::set<WindowId> with_front;                              ///< The windows whose front buffer differs from the back.
  std::map<CallNumber, BufferChoice> buffer_choices;          ///< For the thread of that call, from there on.
  std::set<CallNumber> evidence;  ///< The GL calls without which a size or a format would be another.
  bool blends_by_destination_alpha = false;

  /// Keeps the windows at the size that they have at this call.
  void drop_sizes_after(CallNumber call) { sizes.erase(sizes.upper_bound(call), sizes.end()); }
  /// The least that holds `at_least` and every size of the window.
  WindowSize largest_size(const WindowId& window, WindowSize at_least) const;
};

inline WindowSize first_window_size(const ReplaySpec& spec) {
  return {spec.width > 0 ? spec.width : kFirstWindowSide, spec.height > 0 ? spec.height : kFirstWindowSide};
}

/// Throws an Error for a size past the limits of a picture.
void require_possible_window(const Place& place, std::int64_t width, std::int64_t height);
bool is_possible_window(std::int64_t width, std::int64_t height);

}  // namespace retrace
