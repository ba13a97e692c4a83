#pragma once

#include <span>

namespace retrace {

struct Summary {
  double mean = 0;
  double median = 0;
  double p95 = 0;
};

/// Percentiles lie between the two nearest samples. There must be at least one.
Summary summarize(std::span<const double> samples);

/// A ratio with its 95% confidence interval.
struct Ratio {
  double value = 1;
  double low = 1;
  double high = 1;
};

/// The geometric mean of second[i] / first[i], with Student's interval on the logarithms. It takes two or more pairs
/// of positive values. Pairing cancels what slows both runs of a pair alike.
Ratio paired_ratio(std::span<const double> first, std::span<const double> second);

}  // namespace retrace
