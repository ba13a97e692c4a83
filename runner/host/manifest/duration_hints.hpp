#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "manifest/row.hpp"

namespace retrace {

constexpr const char* kDurationHintsName = "trace_duration_hints.json";
constexpr const char* kLinuxHints = "linux";

/// How long rows take on one platform, from MobileGL's file: {PLATFORM: {"seconds": {CASE: {BACKEND: {LANE: 3}}}}}.
class DurationHints {
 public:
  using Table = std::map<std::tuple<std::string, std::string, std::string>, double>;

  /// The keys are the case, the backend and the lane.
  explicit DurationHints(Table table = {});
  /// A file that is not there gives no hints.
  static DurationHints read(const fs::path& file, const std::string& platform);

  /// The hint, or else the median of that backend and lane, or else of all hints, or else 30.
  double seconds(const std::string& case_name, const std::string& backend, const std::string& lane) const;

 private:
  Table table_;
  std::map<std::pair<std::string, std::string>, double> cell_medians_;
  double median_ = 30;
};

/// Writes the durations into a hints file, made if need be. Its other hints, platforms and notes stay.
void update_duration_hints(const fs::path& file, const std::string& platform, const DurationHints::Table& measured);

/// Each item's bin, from 0: the heaviest first, each into the lightest bin so far. Ties go to the earlier.
std::vector<int> pack_longest_first(const std::vector<double>& weights, int bins);

}  // namespace retrace
