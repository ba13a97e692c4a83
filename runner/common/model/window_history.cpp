#include "model/window_history.hpp"

#include <algorithm>

#include "base/image.hpp"

namespace retrace {

WindowSize WindowHistory::largest_size(const WindowId& window, WindowSize at_least) const {
  for (const auto& [call, windows] : sizes) {
    if (const auto size = windows.find(window); size != windows.end())
      at_least = {std::max(at_least.width, size->second.width), std::max(at_least.height, size->second.height)};
  }
  return at_least;
}

bool is_possible_window(std::int64_t width, std::int64_t height) {
  return width <= kMaxImageSide && height <= kMaxImageSide && width * height <= kMaxImagePixels;
}

void require_possible_window(const Place& place, std::int64_t width, std::int64_t height) {
  if (is_possible_window(width, height)) return;
  fail_at(place,
          "a window of {}x{} is past the limit of {} pixels a side and {} in all; a fixed window size avoids this",
          width, height, kMaxImageSide, kMaxImagePixels);
}

}  // namespace retrace
