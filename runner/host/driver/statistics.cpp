#include "driver/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace retrace {
namespace {

double mean_of(std::span<const double> samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

double percentile(std::span<const double> sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], position - std::floor(position));
}

/// The 97.5% quantile of Student's t. From 5 degrees of freedom, the series is within 0.1%.
double t_quantile(std::size_t degrees) {
  constexpr double kFew[] = {12.7062, 4.3027, 3.1824, 2.7764};
  if (degrees <= std::size(kFew)) return kFew[degrees - 1];
  const auto n = static_cast<double>(degrees);
  return 1.959964 + (2.372272 + (2.822499 + 2.555852 / n) / n) / n;
}

}  // namespace

Summary summarize(std::span<const double> samples) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  return {mean_of(sorted), percentile(sorted, 0.5), percentile(sorted, 0.95)};
}

Ratio paired_ratio(std::span<const double> first, std::span<const double> second) {
  const std::size_t pairs = first.size();
  std::vector<double> logarithms(pairs);
  for (std::size_t pair = 0; pair < pairs; ++pair) logarithms[pair] = std::log(second[pair] / first[pair]);
  const double mean = mean_of(logarithms);
  double squares = 0;
  for (const double logarithm : logarithms) squares += (logarithm - mean) * (logarithm - mean);
  const double margin = t_quantile(pairs - 1) * std::sqrt(squares / static_cast<double>(pairs * (pairs - 1)));
  return {std::exp(mean), std::exp(mean - margin), std::exp(mean + margin)};
}

}  // namespace retrace
