#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/json_fwd.hpp"

namespace retrace {

struct Summary {
  double mean = 0;
  double median = 0;
  double p95 = 0;
};

/// Percentiles lie between the two nearest samples. There must be at least one.
Summary summarize(std::span<const double> samples);

/// The mean of the middle half, or of all where there are under four. There must be at least one.
double interquartile_mean(std::vector<double> samples);

/// A ratio with its confidence interval.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;

  RETRACE_FIELDS(value, low, high)
};

/// The geometric mean of second[i] / first[i], with Student's 95% interval on the logarithms. It takes two or more
/// pairs of positive values. Pairing cancels what slows both runs of a pair alike.
Ratio paired_ratio(std::span<const double> first, std::span<const double> second);

/// The geometric mean of independent ratios, with an interval that may be looked at after each new one: the chance
/// that it ever misses the true ratio is at most `risk`. Nothing while there are too few to bound it.
std::optional<Ratio> running_ratio(std::span<const double> ratios, double risk);

/// Widens the interval for a bias that no number of rounds evens out: it may have made the ratio too great by up to
/// this share, or if that is negative, too small.
Ratio allowing_for_bias(Ratio ratio, double share);

enum class SpeedVerdict { slower, undecided, alike, faster };

/// For a new time over a base time. `limit` is the greatest ratio that is allowed, such as 1.05. It is `slower` and
/// `faster` where the whole interval lies beyond that limit or its inverse, and `undecided` where it holds the limit.
SpeedVerdict judge_speed(const std::optional<Ratio>& ratio, double limit);

/// Whether the interval is so narrow that more runs would tell nothing of use. It is given without its `bias`.
bool is_settled(const std::optional<Ratio>& ratio, double limit, double bias = 0);

}  // namespace retrace
