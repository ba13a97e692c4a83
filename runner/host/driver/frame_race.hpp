#pragma once

#include <string>

#include "driver/replay.hpp"
#include "driver/speed.hpp"

namespace retrace {

enum class FrameClock { automatic, processor, gpu };

struct SpeedRules {
  double limit = 1.05;  ///< The greatest ratio of new to base that is allowed.
  double risk = 0.05;   ///< The chance that the interval misses the true ratio.
  Seconds budget{60};   ///< After it, a few more rounds start only while all look too slow.
  FrameClock clock = FrameClock::automatic;
};

/// Why this replay's frames cannot be timed; empty if they can.
std::string obstacle_to_timing(const ReplayJob& job);

/// Times the target frame in rounds, until the ratio is settled or the budget is spent. A round is a fresh process on
/// each side, since one process keeps its luck with memory for life; within it the sides take turns.
/// With `no_loop_because`, each process runs the frame once. Throws an Error that names the side if a replay fails.
Speed compare_speed(const ReplayJob& base, const ReplayJob& changed, const SpeedRules& rules,
                    const std::string& no_loop_because = {});

}  // namespace retrace
