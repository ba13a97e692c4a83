#pragma once

#include <optional>
#include <string>
#include <vector>

#include "manifest/row.hpp"
#include "suite/goldens.hpp"
#include "suite/placement.hpp"
#include "suite/result.hpp"
#include "suite/run_plan.hpp"

namespace retrace {

class RowFolder;

enum class ReplayMode { as_the_case_says, full, fast_forward };

struct RunOptions {
  fs::path output = "retrace-results";
  LoadOptions load;  ///< What the rows were loaded with; the commands in a result repeat it.
  ReplayMode replay = ReplayMode::as_the_case_says;
  std::optional<UpdateMode> update;
  int retries = 0;
  Shard shard;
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
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;

  const std::vector<Row>& rows() const { return rows_; }
  const RunOptions& options() const { return options_; }
  const GoldenWriters& writers() const { return writers_; }

  /// In an update, the other rows that write this one's goldens, and so must run first if they run at all.
  std::vector<const Row*> waits_for(const Row& row) const;

  /// Takes away what earlier runs said of these rows and writes the plan, so that an interrupted run cannot be reported
  /// as passed. `selection` stands for how the user chose the rows.
  void start(const std::vector<Row>& rows, const std::string& selection,
             const std::vector<Row>& rows_of_all_shards = {});

  /// Replays and judges a row, and fills its output folder. Whatever goes wrong is in the result: it does not throw.
  Result run_row(const Row& row, RunObserver& observer) const;

  /// Runs up to `jobs` rows at a time here and one on each remote, and gives the results in the order of `rows`.
  std::vector<Result> run_rows(const std::vector<Row>& rows, int jobs, RunObserver& observer) const;

 private:
  Result run_row(const Row& row, std::optional<DeviceTurn> turn, RunObserver& observer) const;
  Result run_attempts(const Row& row, Placement& placement, const RowFolder& folder, RunObserver& observer) const;
  /// 0 for a row that waits for none, and else one more than for any that it waits for.
  int turn_of(const Row& row) const;
  /// Adds what the row and the options say to what the replay said.
  void complete(Result& result, const Placement& placement) const;

  std::vector<Row> rows_;
  GoldenWriters writers_;
  RunOptions options_;
  RunId run_ = new_run(options_.shard);
  std::string plan_fault_;  ///< Why the plan could not be written, which is every row's error.
};

}  // namespace retrace
