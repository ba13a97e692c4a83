#pragma once

#include <optional>
#include <vector>

#include "base/json_fwd.hpp"
#include "driver/replay.hpp"
#include "driver/statistics.hpp"

namespace retrace {

struct ProfileJob {
  ReplayJob replay;             ///< Its driver is replaced by each of `drivers`, and it always runs in full.
  std::vector<Driver> drivers;  ///< One, or two to compare.
  int runs = 1;                 ///< For each driver; at least 2 for a comparison.
  int warm_ups = 0;             ///< Runs that come first and do not count. They fill the shader cache.
  std::size_t last_frames = 0;  ///< How many frames at the end the summaries cover; 0 means all.
};

struct DriverProfile {
  std::string backend;
  std::string lane;
  DriverFacts facts;
  std::vector<std::vector<double>> runs;  ///< The seconds of each frame, for each run.
  std::vector<double> frames;             ///< Each frame's median over the runs.
  std::vector<double> run_means;          ///< Each run's mean over the last frames.
  Summary summary;                        ///< Of the last frames of all runs.
};

struct FrameProfile {
  bool finish = false;
  std::size_t summarized_frames = 0;
  std::vector<DriverProfile> drivers;
  std::optional<Ratio> ratio;  ///< The second driver's mean frame time over the first's.
};

/// Two drivers take turns as A B, B A, A B and so on, so that drift in the machine meets both alike.
/// Throws an Error if a replay fails.
FrameProfile profile(const ProfileJob& job, const Replayers& replayers);

/// Times are in milliseconds.
Json profile_json(const FrameProfile& profile);

}  // namespace retrace
