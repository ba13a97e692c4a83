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

/// The root of the mean square around the mean.
double deviation_of(std::span<const double> samples) {
  const double mean = mean_of(samples);
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return std::sqrt(squares / static_cast<double>(samples.size()));
}

Ratio around(std::span<const double> logarithms, double margin) {
  const double mean = mean_of(logarithms);
  return {std::exp(mean), std::exp(mean - margin), std::exp(mean + margin)};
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

double interquartile_mean(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t quarter = samples.size() / 4;
  return mean_of(std::span(samples).subspan(quarter, samples.size() - 2 * quarter));
}

Ratio paired_ratio(std::span<const double> first, std::span<const double> second) {
  const std::size_t pairs = first.size();
  std::vector<double> logarithms(pairs);
  for (std::size_t pair = 0; pair < pairs; ++pair) logarithms[pair] = std::log(second[pair] / first[pair]);
  return around(logarithms, t_quantile(pairs - 1) * deviation_of(logarithms) / std::sqrt(pairs - 1));
}

// Student's interval would be wrong here, as stopping once it looks good picks its lucky moments. This is the
// confidence sequence of the sequential t-test with a normal mixture over the effect's size: the means against which
// the mixture's likelihood ratio has not reached 1 / risk, which by Ville's inequality the true one rarely does.
std::optional<Ratio> running_ratio(std::span<const double> ratios, double risk) {
  constexpr double kPrecision = 0.05;        // Of the mixture. It makes the interval narrowest around ten ratios.
  constexpr double kLeastDeviation = 0.002;  // Ratios that agree better than this do so by luck, or by a coarse clock.
  if (ratios.size() < 2) return std::nullopt;
  std::vector<double> logarithms;
  logarithms.reserve(ratios.size());
  for (const double ratio : ratios) logarithms.push_back(std::log(ratio));
  const auto count = static_cast<double>(ratios.size());
  const double weight = count + kPrecision;
  const double bound = std::pow(risk * risk * kPrecision / weight, 1 / count);
  if (bound * weight <= kPrecision) return std::nullopt;
  const double deviation = std::max(deviation_of(logarithms), kLeastDeviation);
  return around(logarithms, deviation * std::sqrt(weight * (1 - bound) / (bound * weight - kPrecision)));
}

Ratio allowing_for_bias(Ratio ratio, double share) {
  return {ratio.value, ratio.low / (1 + std::max(share, 0.0)), ratio.high * (1 + std::max(-share, 0.0))};
}

SpeedVerdict judge_speed(const std::optional<Ratio>& ratio, double limit) {
  if (!ratio) return SpeedVerdict::undecided;
  if (ratio->low > limit) return SpeedVerdict::slower;
  if (ratio->high > limit) return SpeedVerdict::undecided;
  return ratio->high < 1 / limit ? SpeedVerdict::faster : SpeedVerdict::alike;
}

bool is_settled(const std::optional<Ratio>& ratio, double limit, double bias) {
  constexpr double kNarrow = 0.03;
  constexpr double kNarrowest = 0.005;  // For a ratio that lies at the limit, and so would never be decided.
  constexpr double kShareOfChange = 0.25;
  if (!ratio) return false;
  const double margin = std::log(ratio->high / ratio->value);
  const auto is_open = [&](const Ratio& found) {
    return judge_speed(allowing_for_bias(found, bias), limit) == SpeedVerdict::undecided;
  };
  // Where the bias alone reaches over the limit, a narrower interval would decide nothing.
  if (is_open(*ratio) && !is_open({ratio->value, ratio->value, ratio->value})) return margin <= kNarrowest;
  return margin <= std::max(kNarrow, kShareOfChange * std::abs(std::log(ratio->value)));
}

}  // namespace retrace
