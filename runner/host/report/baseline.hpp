#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "suite/result.hpp"

namespace retrace {

/// A row that is not as it was.
struct RowChange {
  std::string test_name;
  std::string before;  ///< A status in words, or "absent".
  std::string now;
  std::string detail;

  RETRACE_FIELDS(test_name, before, now, detail)
};

struct ChangeGroup {
  std::string title;  ///< Such as "New failures".
  std::vector<RowChange> rows;

  RETRACE_FIELDS(title, rows)
};

struct RowHistory {
  std::string test_name;
  Strings statuses;  ///< In each run, the oldest first and the new one last.
  std::size_t flakes = 0;
  std::size_t runs = 0;  ///< Those in which it was replayed.

  RETRACE_FIELDS(test_name, statuses, flakes, runs)
};

/// What is new in a run, against the latest of some earlier ones.
struct Changes {
  fs::path baseline;
  std::vector<ChangeGroup> groups;  ///< The most urgent first; none is empty.
  std::size_t still_failing = 0;
  Strings drivers;                    ///< A sentence for each backend whose renderer or version has changed.
  std::vector<RowHistory> histories;  ///< Only for several earlier runs. The flakiest rows come first.
  /// For each folder of the new run whose picture has changed, the baseline's.
  std::map<fs::path, fs::path> old_pictures;

  RETRACE_FIELDS(baseline, groups, still_failing, histories)
};

/// Each of `baselines` is the folder of one run, with any shards below it. They are put in the order of their starts.
/// Throws an Error for one that holds no results.
Changes changes_since(const std::vector<fs::path>& baselines, const std::vector<Result>& results);

}  // namespace retrace
