#pragma once

#include <deque>
#include <optional>

namespace retrace {

/// Since a fixed moment.
double steady_seconds();

/// Tells how long a piece of work will take from how it has gone lately, since its start says little of the rest.
class Pace {
 public:
  /// `share` runs from 0, which also stands for unknown, to 1. If it falls, the work has begun again.
  void note(double now, double share);

  /// Nothing while the pace is unknown or is changing, as between a game's loading and its first frames.
  std::optional<double> seconds_left(double now) const;

 private:
  struct Sample {
    double time = 0;
    double share = 0;
  };

  double share_at(double time) const;

  double started_ = 0;
  std::deque<Sample> samples_;
};

}  // namespace retrace
