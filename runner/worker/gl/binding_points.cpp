#include "gl/binding_points.hpp"

#include <algorithm>

namespace retrace {

bool BindingPoints::must_move(std::int64_t traced, std::int64_t limit) const {
  return traced >= kLeast && traced < kMost && limit > 0 && (traced >= limit || lent_[traced]);
}

std::optional<std::int64_t> BindingPoints::real(std::int64_t traced, std::int64_t limit, bool holds_object) {
  if (!must_move(traced, limit)) {
    if (holds_object && traced >= 0 && traced < kMost) used_[traced] = true;
    return traced;
  }
  if (const auto found = moved_.find(traced); found != moved_.end()) return found->second;
  // Applications fill the points from the first on, and the very last is a likely scratch point too.
  for (std::int64_t free = std::min(limit, kMost) - 2; free >= kLeast; --free) {
    if (used_[free]) continue;
    if (holds_object) {
      used_[free] = lent_[free] = true;
      moved_[traced] = free;
    }
    return free;
  }
  return std::nullopt;
}

}  // namespace retrace
