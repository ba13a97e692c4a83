#include "suite/run.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <numeric>
#include <regex>

#include "base/parallel.hpp"
#include "driver/connection.hpp"
#include "image/png.hpp"
#include "suite/row_attempt.hpp"
#include "suite/row_commands.hpp"
#include "suite/row_inputs.hpp"
#include "suite/row_job.hpp"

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

bool reason_names(const std::string& reason, const char* words) {
  return std::regex_search(reason, std::regex(fmt::format(R"(\b({})\b)", words), std::regex::icase));
}

/// A reason covers a wrong picture, and a crash or a timeout that it names. Neither is excused before the driver has
/// answered at all.
bool is_excused(const Result& result, const std::string& reason, bool is_mismatch) {
  if (result.driver.renderer.empty()) return is_mismatch;
  return is_mismatch || (result.status == Status::crash && reason_names(reason, "crash(es|ed|ing)?")) ||
         (result.status == Status::timeout && reason_names(reason, "time[sd]?[ -]?outs?|hang(s|ing)?"));
}

/// A row without a picture has not looked at its goldens, and would pass for ever without them.
void require_goldens(const Expectation& expected) {
  if (expected.checksum == "") fail("the checksum is missing");
  for (const fs::path& golden : {expected.golden, expected.alternate_golden}) {
    if (!golden.empty() && !fs::exists(golden)) fail("the golden {} is missing", golden);
    if (!golden.empty()) read_png(golden);
  }
}

void apply_expected_failure(Result& result, const Row& row, bool is_mismatch) {
  const std::string& reason = row.expected.expected_failure;
  if (reason.empty()) return;
  if (result.status == Status::pass) {
    result.status = Status::unexpected_pass;
    result.message =
        fmt::format("{}, but is expected to fail ({}); remove its expected_failure", result.message, reason);
  } else if (is_excused(result, reason, is_mismatch)) {
    for (const Row& part : split_by_target(row)) {
      if (!is_mismatch) require_goldens(part.expected);
    }
    result.status = Status::expected_failure;
    result.message = fmt::format("{} (expected: {})", result.message, reason);
  } else if (blames_the_driver(result.status)) {
    result.message += fmt::format("\nThe case's expected_failure ({}) does not cover this.", reason);
  }
}

bool is_fast_forwarded(const Row& row, const RunOptions& options) {
  if (options.update || options.replay == ReplayMode::full) return false;
  return row.fast_forward || options.replay == ReplayMode::fast_forward;
}

}  // namespace

Suite::Suite(std::vector<Row> all_rows, RunOptions options)
    : rows_(std::move(all_rows)), writers_(rows_), options_(std::move(options)) {}

std::vector<const Row*> Suite::waits_for(const Row& row) const {
  return options_.update ? writers_.others_writing_for(row) : std::vector<const Row*>();
}

int Suite::turn_of(const Row& row) const {
  int turn = 0;
  for (const Row* writer : waits_for(row)) turn = std::max(turn, turn_of(*writer) + 1);
  return turn;
}

void Suite::start(const std::vector<Row>& rows, const std::string& selection,
                  const std::vector<Row>& rows_of_all_shards) {
  // Where this fails the row says so itself, when it clears its folder.
  std::error_code ignored;
  for (const Row& row : rows) fs::remove(RowFolder::path_for(options_.output, row) / kResultFile, ignored);
  try {
    if (rows.empty()) return;
    write_plan(options_.output, rows.front().manifest.string() + selection,
               {run_, planned_rows(rows, options_), planned_rows(rows_of_all_shards, options_)});
  } catch (const Error& error) {
    plan_fault_ = error.what();
  }
}

Result Suite::run_row(const Row& row, RunObserver& observer) const { return run_row(row, std::nullopt, observer); }

Result Suite::run_row(const Row& row, std::optional<DeviceTurn> turn, RunObserver& observer) const {
  Placement placement(row, std::move(turn));
  observer.row_started(row);
  const Stopwatch stopwatch;
  Result result;
  try {
    const RowFolder folder(options_.output, row);
    try {
      result = run_attempts(row, placement, folder, observer);
    } catch (const std::exception& error) {
      result.message = error.what();
    }
    result.seconds = stopwatch.seconds();
    complete(result, placement);
    folder.log(fmt::format("{}: {}", name_of(result.status), result.message));
    write_result(result);
  } catch (const std::exception& error) {
    result.message =
        result.message.empty() ? error.what() : fmt::format("{}\nBefore: {}", error.what(), result.message);
    result.status = Status::error;
    complete(result, placement);
  }
  observer.row_done(row, result);
  return result;
}

Result Suite::run_attempts(const Row& row, Placement& placement, const RowFolder& folder, RunObserver& observer) const {
  if (!plan_fault_.empty()) fail("{}", plan_fault_);
  const RowInputs inputs = inputs_of(row);  // First, so that a file that changes meanwhile leaves the result stale.
  const StoredTrace trace = store_trace(row.trace);
  const bool may_write = options_.update && writers_.writes_any(row) && row.expected.expected_failure.empty();
  std::vector<Attempt> earlier;
  while (true) {
    placement.take_turn();
    const Stopwatch stopwatch;
    const Row placed = placement.row();
    RowAttempt attempt(placed, trace, folder, observer);
    Result result;
    try {
      result = may_write ? attempt.update(*options_.update, writers_) : attempt.check(is_fast_forwarded(row, options_));
    } catch (const WorkerLost& lost) {
      placement.move_on(lost.what());
      folder.log(fmt::format("another device takes over from {}", lost.what()));
      continue;
    }
    result.inputs = inputs;
    if (result.change) {
      const RowInputs now = inputs_of(row);
      result.inputs->golden_sha256 = now.golden_sha256;
      result.inputs->target_goldens = now.target_goldens;
    }
    apply_expected_failure(result, row, attempt.found_mismatch());
    if (const Row part = part_shown_by(result, row);
        options_.update && awaits_approval(result) && !(may_write && writers_.writes(part))) {
      result.message += "\n" + writers_.explain(part);
    }

    const bool may_be_chance = blames_the_driver(result.status) || attempt.replays_disagreed();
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
    complete(result, placement);
    write_result(result);
    earlier.push_back({result.status, result.message, result.ssim, result.seconds});
    folder.keep_as_attempt(earlier.size());
  }
}

void Suite::complete(Result& result, const Placement& placement) const {
  const Row row = placement.row();
  result.remote = placement.remote();
  result.lost_remotes = placement.losses();
  result.case_name = row.case_name;
  result.backend = row.driver.backend;
  result.lane = row.driver.lane;
  result.test_name = row.test_name;
  result.labels = row.labels;
  result.manifest = row.manifest;
  result.spec = row.spec;
  result.run = run_;
  result.gate = row.expected.gate;
  result.expected_checksum = result.change ? result.actual_checksum : row.expected.checksum.value_or("");
  result.checksum_device = row.expected.checksum_device;
  if (result.golden.empty()) result.golden = row.expected.golden;
  result.folder = RowFolder::path_for(options_.output, row);
  add_commands(result, row, *this);
}

std::vector<Result> Suite::run_rows(const std::vector<Row>& rows, int jobs, RunObserver& observer) const {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  const bool has_rack = std::ranges::any_of(rows, [](const Row& row) { return row.driver.remotes.size() > 1; });
  if (jobs > 1 || has_rack)
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return rows[i].cost; });
  std::map<int, std::vector<std::size_t>> turns;
  for (const std::size_t i : order) turns[turn_of(rows[i])].push_back(i);

  forget_lost_devices(rows);
  SerialObserver serial(observer);
  std::vector<Result> results(rows.size());
  for (const auto& turn : turns) {
    std::vector<const Row*> here;
    std::vector<const Row*> remote;
    for (const std::size_t i : turn.second) (rows[i].driver.remotes.empty() ? here : remote).push_back(&rows[i]);
    const auto run = [&](const Row& row, std::optional<DeviceTurn> device) {
      results[&row - rows.data()] = run_row(row, std::move(device), serial);
    };
    auto on_devices = std::async(std::launch::async, [&] { share_out(remote, run); });
    parallel_for(here.size(), jobs, [&](std::size_t i) { run(*here[i], std::nullopt); });
    on_devices.get();
  }
  return results;
}

}  // namespace retrace
