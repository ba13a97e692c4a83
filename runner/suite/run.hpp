#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "catalog/row.hpp"
#include "suite/result.hpp"

namespace retrace {

/// Which goldens an update writes: those that fail or are missing, the missing ones alone, or all.
enum class UpdateMode { changed, missing, all };

enum class ReplayMode { as_the_case_says, full, fast_forward };

struct RunOptions {
  fs::path output = "retrace-results";
  LoadOptions load;  ///< What the rows were loaded with; the commands in a result repeat it.
  ReplayMode replay = ReplayMode::as_the_case_says;
  std::optional<UpdateMode> update;
  int retries = 0;
};

/// Hears how a run goes. Calls come from the rows' threads, but never two at once.
class RunObserver {
 public:
  virtual ~RunObserver() = default;
  virtual void row_started(const Row& /*row*/) {}
  /// A few times a second. `share` runs from 0 to 1, and starts again if the row is replayed once more.
  virtual void call_reached(const Row& /*row*/, CallNumber /*call*/, double /*share*/) {}
  virtual void row_done(const Row& /*row*/, const Result& /*result*/) {}
};

/// Runs rows of one manifest. GoogleTest and the command line both go through run_row().
class Suite {
 public:
  /// `all_rows` is the whole manifest, whatever is selected: an update needs the row that owns a shared golden.
  Suite(std::vector<Row> all_rows, RunOptions options);

  const std::vector<Row>& rows() const { return rows_; }

  /// Replays and judges a row, and fills its output folder. Whatever goes wrong is in the result: it does not throw.
  Result run_row(const Row& row, RunObserver& observer) const;

  /// Runs up to `jobs` rows at a time, and gives the results in the order of `rows`.
  std::vector<Result> run_rows(const std::vector<Row>& rows, int jobs, RunObserver& observer) const;

 private:
  std::vector<Row> rows_;
  RunOptions options_;
};

}  // namespace retrace
