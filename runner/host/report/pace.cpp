#include "report/pace.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iterator>
#include <numeric>

namespace retrace {
namespace {

constexpr double kLeastSecondsWatched = 2;
/// How many times as fast one half of the recent past may be as the other.
constexpr double kSteadyRatio = 1.5;
/// How many times as long as the work has been watched a forecast may be.
constexpr double kFarthestForecast = 30;

}  // namespace

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Pace::note(double now, double share) {
  if (!samples_.empty() && share < samples_.back().share) samples_.clear();
  if (share <= 0) return;
  if (samples_.empty()) started_ = now;
  samples_.push_back({now, share});
  while (samples_.size() > 1 && samples_[1].time < std::midpoint(started_, now)) samples_.pop_front();
}

double Pace::share_at(double time) const {
  const auto after = std::ranges::upper_bound(samples_, time, {}, &Sample::time);
  if (after == samples_.end()) return samples_.back().share;
  if (after == samples_.begin()) return after->share;
  const Sample& before = *std::prev(after);
  return std::lerp(before.share, after->share, (time - before.time) / (after->time - before.time));
}

std::optional<double> Pace::seconds_left(double now) const {
  const double watched = now - started_;
  if (samples_.size() < 2 || watched < kLeastSecondsWatched) return std::nullopt;
  const double share = samples_.back().share;
  const double later = share - share_at(now - watched / 4);
  const double earlier = share - later - share_at(now - watched / 2);
  if (later <= 0 || std::max(earlier, later) > kSteadyRatio * std::min(earlier, later)) return std::nullopt;
  const double left = (1 - share) * (watched / 2) / (earlier + later);
  return left > kFarthestForecast * watched ? std::nullopt : std::optional(left);
}

}  // namespace retrace
