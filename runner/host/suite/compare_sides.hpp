#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "driver/frame_race.hpp"
#include "suite/run.hpp"

namespace retrace {

/// One case on the two sides. Their goldens and checksums are not used.
struct RowPair {
  Row base;
  Row changed;  ///< It names the result.
};

struct CompareOptions {
  fs::path output;
  /// Its risk is that of the whole comparison, and is shared out among the rows. Nothing compares only the pictures.
  std::optional<SpeedRules> speed;
  /// Result::commands for one picture of a pair.
  std::function<std::map<std::string, std::string>(const RowPair&, const TargetResult&)> commands;
};

/// Holds the new side's pictures and speed against the base side's, one pair at a time, and fills the output folder
/// as a run does. Whatever goes wrong with a pair is in its result.
std::vector<Result> compare_sides(const std::vector<RowPair>& pairs, const CompareOptions& options,
                                  RunObserver& observer);

}  // namespace retrace
