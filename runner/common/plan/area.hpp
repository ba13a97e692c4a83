#pragma once

#include <algorithm>
#include <cstdint>

namespace retrace::plan {

/// A width of 0 means that it is not known.
struct Extent {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t depth = 1;

  bool operator==(const Extent&) const = default;
};

struct Area {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;

  bool operator==(const Area&) const = default;
  bool covers(const Extent& extent) const {
    return extent.width > 0 && x <= 0 && y <= 0 && x + width >= extent.width && y + height >= extent.height;
  }
  bool is_empty() const { return width <= 0 || height <= 0; }
  /// What the two have in common.
  Area operator&(const Area& other) const {
    const std::int64_t left = std::max(x, other.x);
    const std::int64_t bottom = std::max(y, other.y);
    return {left, bottom, std::min(x + width, other.x + other.width) - left,
            std::min(y + height, other.y + other.height) - bottom};
  }
  bool lies_in(const Extent& extent) const {
    return x >= 0 && y >= 0 && x + width <= extent.width && y + height <= extent.height;
  }
};

inline Area area_of(const Extent& extent) { return {0, 0, extent.width, extent.height}; }

}  // namespace retrace::plan
