#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "driver/statistics.hpp"

namespace retrace {

/// A trace's target frame on two drivers. Pairs of figures hold the base's and then the new side's.
struct Speed {
  std::string verdict;  ///< "slower", "undecided", "alike" or "faster".
  std::optional<Ratio> ratio;
  double limit = 1;
  std::string clock;  ///< "processor" or "gpu".
  std::size_t frame = 0;
  std::string no_loop_because;  ///< Set where each process ran the frame only once.
  std::vector<double> rounds;   ///< The ratio of each.
  /// The share of the time by which unequal scheduling may have slowed the new side, or if it is negative, the base
  /// side. `ratio` has been widened by it.
  double scheduler_share = 0;
  std::array<double, 2> frame_seconds{};
  std::array<double, 2> compile_seconds{};
  std::array<std::uint64_t, 2> peak_bytes{};

  RETRACE_FIELDS(verdict, ratio, limit, clock, frame, no_loop_because, rounds, scheduler_share, frame_seconds,
                 compile_seconds, peak_bytes)
};

/// "+10.3%" for a ratio of 1.103.
std::string percent_text(double ratio);

/// "its time is +10.3% (+8.9% to +11.7%), and +5.0% is allowed".
std::string speed_text(const Speed& speed);

}  // namespace retrace
