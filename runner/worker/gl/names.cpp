#include "gl/names.hpp"

namespace retrace {

std::uint64_t NameMap::look_up(std::uint64_t traced) {
  if (const auto found = real_of_.find(traced); found != real_of_.end()) return found->second;
  std::uint64_t real = traced;
  if (const auto above = ranges_.upper_bound(traced); above != ranges_.begin()) {
    const auto& [first, range] = *std::prev(above);
    if (traced - first < range.count) real = range.real + (traced - first);
  }
  while (traced_of_.contains(real)) real = next_spare_++;
  set(traced, real);
  return real;
}

std::uint64_t NameMap::traced(std::uint64_t real) const {
  const auto found = traced_of_.find(real);
  return found == traced_of_.end() ? real : found->second;
}

void NameMap::set(std::uint64_t traced, std::uint64_t real) {
  if (traced == 0 || real == 0) return;
  // Either name may have belonged to an object that has been deleted since.
  if (const auto old = traced_of_.find(real); old != traced_of_.end()) forget(old->second);
  forget(traced);
  real_of_[traced] = real;
  traced_of_[real] = traced;
  if (traced < (1 << 18)) {
    if (traced >= small_.size()) small_.resize(traced * 2);
    small_[traced] = real;
  }
}

void NameMap::forget(std::uint64_t traced) {
  if (traced < small_.size()) small_[traced] = 0;
  if (const auto known = real_of_.extract(traced)) traced_of_.erase(known.mapped());
}

void NameMap::offer_range(std::uint64_t traced, std::uint64_t real, std::int64_t count) {
  if (traced == 0 || real == 0 || count <= 0 || traced > UINT32_MAX) return;
  ranges_.erase(ranges_.lower_bound(traced), ranges_.lower_bound(traced + count));
  ranges_[traced] = {real, static_cast<std::uint64_t>(count)};
}

std::int32_t LocationMap::location(std::int32_t traced) const {
  const auto above = known_.upper_bound(traced);
  if (traced < 0 || above == known_.begin()) return traced;
  const auto& [start, known] = *std::prev(above);
  if (traced - start >= known.reach) return traced;
  return known.real < 0 ? -1 : static_cast<std::int32_t>(std::int64_t{known.real} + traced - start);
}

std::int32_t LocationMap::index(std::int32_t traced) const {
  const auto found = known_.find(traced);
  return found == known_.end() ? traced : found->second.real;
}

}  // namespace retrace
