#include "suite/run.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <numeric>
#include <span>

#include "base/parallel.hpp"
#include "suite/row_commands.hpp"
#include "suite/row_job.hpp"
#include "suite/trial.hpp"

namespace retrace {
namespace {

class Stopwatch {
 public:
  double seconds() const { return Seconds(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Passes on what several threads say, one at a time.
class SerialObserver : public RunObserver {
 public:
  explicit SerialObserver(RunObserver& observer) : observer_(observer) {}

  void row_started(const Row& row) override {
    const std::lock_guard lock(mutex_);
    observer_.row_started(row);
  }
  void call_reached(const Row& row, CallNumber call, double share) override {
    const std::lock_guard lock(mutex_);
    observer_.call_reached(row, call, share);
  }
  void row_done(const Row& row, const Result& result) override {
    const std::lock_guard lock(mutex_);
    observer_.row_done(row, result);
  }

 private:
  RunObserver& observer_;
  std::mutex mutex_;
};

/// An `error` is not among these: a missing file or driver is never excused, nor worth another try.
bool blames_the_driver(Status status) {
  return status == Status::fail || status == Status::crash || status == Status::timeout;
}

void apply_expected_failure(Result& result, const std::string& reason) {
  if (reason.empty()) return;
  if (result.status == Status::pass) {
    result.status = Status::unexpected_pass;
    result.message =
        fmt::format("{}, but is expected to fail ({}); remove its expected_failure", result.message, reason);
  } else if (blames_the_driver(result.status)) {
    result.status = Status::expected_failure;
    result.message = fmt::format("{} (expected: {})", result.message, reason);
  }
}

bool is_fast_forwarded(const Row& row, const RunOptions& options) {
  if (options.update || options.replay == ReplayMode::full) return false;
  return row.fast_forward || options.replay == ReplayMode::fast_forward;
}

}  // namespace

Suite::Suite(std::vector<Row> all_rows, RunOptions options)
    : rows_(std::move(all_rows)), writers_(rows_), options_(std::move(options)) {}

const Row* Suite::waits_for(const Row& row) const {
  return options_.update && !writers_.writes(row) ? writers_.writer_for(row) : nullptr;
}

void Suite::forget(const Row& row) const {
  // Where this fails the row says so itself, when it clears its folder.
  std::error_code ignored;
  fs::remove(RowFolder::path_for(options_.output, row) / kResultFile, ignored);
}

Result Suite::run_row(const Row& row, RunObserver& observer) const {
  observer.row_started(row);
  const Stopwatch stopwatch;
  Result result;
  try {
    const RowFolder folder(options_.output, row);
    try {
      result = run_attempts(row, folder, observer);
    } catch (const std::exception& error) {
      result.message = error.what();
    }
    result.seconds = stopwatch.seconds();
    complete(result, row);
    folder.log(fmt::format("{}: {}", name_of(result.status), result.message));
    write_result(result);
  } catch (const std::exception& error) {
    result.message =
        result.message.empty() ? error.what() : fmt::format("{}\nBefore: {}", error.what(), result.message);
    result.status = Status::error;
    complete(result, row);
  }
  observer.row_done(row, result);
  return result;
}

Result Suite::run_attempts(const Row& row, const RowFolder& folder, RunObserver& observer) const {
  const StoredTrace trace = store_trace(row.trace);
  const bool may_write = options_.update && writers_.writes(row) && row.expected.expected_failure.empty();
  std::vector<Attempt> earlier;
  while (true) {
    const Stopwatch stopwatch;
    Trial trial(row, trace, folder, observer);
    Result result = may_write ? trial.update(*options_.update) : trial.check(is_fast_forwarded(row, options_));
    apply_expected_failure(result, row.expected.expected_failure);
    if (options_.update && !may_write && awaits_approval(result)) {
      result.message += "\n" + writers_.explain(row);
    }

    const bool may_be_chance = blames_the_driver(result.status) || trial.replays_disagreed();
    if (!may_be_chance || std::ssize(earlier) == options_.retries) {
      if (result.status == Status::pass && !earlier.empty()) {
        result.status = Status::flake;
        result.message = fmt::format("passed at attempt {}; the first was a {}: {}", earlier.size() + 1,
                                     name_of(earlier.front().status), earlier.front().message);
      }
      result.attempts = std::move(earlier);
      return result;
    }
    result.seconds = stopwatch.seconds();
    complete(result, row);
    write_result(result);
    earlier.push_back({result.status, result.message, result.ssim, result.seconds});
    folder.keep_as_attempt(earlier.size());
  }
}

void Suite::complete(Result& result, const Row& row) const {
  result.case_name = row.case_name;
  result.backend = row.driver.backend;
  result.lane = row.driver.lane;
  result.test_name = row.test_name;
  result.labels = row.labels;
  result.manifest = row.manifest;
  result.spec = row.spec;
  result.gate = row.expected.gate;
  result.expected_checksum = row.expected.checksum.value_or("");
  result.checksum_device = row.expected.checksum_device;
  if (result.golden.empty()) result.golden = row.expected.golden;
  result.folder = RowFolder::path_for(options_.output, row);
  result.commands = commands_for(row, result, *this);
}

std::vector<Result> Suite::run_rows(const std::vector<Row>& rows, int jobs, RunObserver& observer) const {
  for (const Row& row : rows) forget(row);
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  if (jobs > 1) std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return rows[i].cost; });
  const auto waiting =
      std::stable_partition(order.begin(), order.end(), [&](std::size_t i) { return !waits_for(rows[i]); });

  SerialObserver serial(observer);
  std::vector<Result> results(rows.size());
  for (const std::span wave : {std::span(order.begin(), waiting), std::span(waiting, order.end())}) {
    parallel_for(wave.size(), jobs, [&](std::size_t i) { results[wave[i]] = run_row(rows[wave[i]], serial); });
  }
  return results;
}

}  // namespace retrace
