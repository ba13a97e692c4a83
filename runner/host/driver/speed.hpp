#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "driver/replay.hpp"
#include "driver/statistics.hpp"

namespace retrace {

enum class FrameClock { automatic, processor, gpu };

struct SpeedRules {
  double limit = 1.05;  ///< The greatest ratio of new to base that is allowed.
  double risk = 0.05;   ///< The chance that the interval misses the true ratio.
  Seconds budget{60};   ///< No round starts after it.
  FrameClock clock = FrameClock::automatic;
};

/// A trace's target frame on two drivers. Pairs of figures hold the base's and then the new side's.
struct Speed {
  std::string verdict;  ///< "slower", "undecided", "alike" or "faster".
  std::optional<Ratio> ratio;
  double limit = 1;
  std::string clock;  ///< "processor" or "gpu".
  std::size_t frame = 0;
  std::string no_loop_because;  ///< Set where each process ran the frame only once.
  std::vector<double> rounds;   ///< The ratio of each.
  std::array<double, 2> frame_seconds{};
  std::array<double, 2> compile_seconds{};
  std::array<std::uint64_t, 2> peak_bytes{};

  RETRACE_FIELDS(verdict, ratio, limit, clock, frame, no_loop_because, rounds, frame_seconds, compile_seconds,
                 peak_bytes)
};

/// Why this replay's frames cannot be timed; empty if they can.
std::string obstacle_to_timing(const ReplayJob& job);

/// Times the target frame in rounds, until the ratio is settled or the budget is spent. A round is a fresh process on
/// each side, since one process keeps its luck with memory for life; within it the sides take turns.
/// With `no_loop_because`, each process runs the frame once. Throws an Error that names the side if a replay fails.
Speed compare_speed(const ReplayJob& base, const ReplayJob& changed, const SpeedRules& rules,
                    const std::string& no_loop_because = {});

}  // namespace retrace
