#include "gl/names.hpp"

namespace retrace {

std::uint64_t NameMap::look_up(std::uint64_t traced) {
  if (const auto found = real_of_.find(traced); found != real_of_.end()) return found->second;
  std::uint64_t real = traced;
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
  if (const auto old = traced_of_.find(real); old != traced_of_.end()) {
    if (old->second < small_.size()) small_[old->second] = 0;
    real_of_.erase(old->second);
  }
  if (const auto old = real_of_.find(traced); old != real_of_.end()) traced_of_.erase(old->second);
  real_of_[traced] = real;
  traced_of_[real] = traced;
  if (traced < (1 << 18)) {
    if (traced >= small_.size()) small_.resize(traced * 2);
    small_[traced] = real;
  }
}

std::int32_t LocationMap::location(std::int32_t traced) const {
  auto lower = real_of_.upper_bound(traced);
  if (traced < 0 || lower == real_of_.begin()) return traced;
  --lower;
  if (lower->second < 0) return -1;
  return static_cast<std::int32_t>(std::int64_t{lower->second} + traced - lower->first);
}

std::int32_t LocationMap::index(std::int32_t traced) const {
  const auto found = real_of_.find(traced);
  return found == real_of_.end() ? traced : found->second;
}

}  // namespace retrace
