#include "suite/compare_sides.hpp"

#include <algorithm>

#include "driver/worker.hpp"
#include "image/png.hpp"
#include "suite/row_job.hpp"

namespace retrace {
namespace {

constexpr const char* kBaseLogFile = "base-log.txt";

/// Calls `change` for the expectation of each picture, with the name of a golden that is that picture's alone.
void for_each_expectation(Row& row, const std::function<void(Expectation&, const std::string&)>& change) {
  for (auto& [call, expected] : row.targets) change(expected, fmt::format("{}.png", call));
  change(row.expected, fmt::format("{}.png", row.spec.target_call.value_or(0)));
}

void expect_goldens_in(const fs::path& folder, Row& row) {
  for_each_expectation(row, [&](Expectation& expected, const std::string& name) {
    expected = {.golden = folder / name, .owner = row.driver.backend, .gate = expected.gate};
    // A case's own choice is about its goldens.
    expected.gate.local_check.mode = LocalCheck::Mode::automatic;
  });
}

void make_strict(Row& row) {
  for_each_expectation(row, [](Expectation& expected, const std::string&) {
    expected.gate.local_check = {.mode = LocalCheck::Mode::strict};
  });
}

/// With no golden to match, a sound replay ends as an error that has its pictures.
bool has_pictures(const Result& result) {
  return result.status == Status::error &&
         contains(result.message, fmt::format("the golden {} is missing", result.golden));
}

/// Without the lines about goldens, which the base side is not meant to have.
std::string log_of_base(const Result& base) {
  Strings lines = split(read_file(base.folder / kLogFile), '\n');
  std::erase_if(lines,
                [](const std::string& line) { return contains(line, "the golden ") && line.ends_with(" is missing"); });
  return join(lines, "\n");
}

void keep_as_goldens(const Result& result, const Row& row) {
  const std::vector<Row> parts = split_by_target(row);
  const std::vector<Result> outcomes = split_by_target(result);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    write_png(parts[index].expected.golden, read_png(outcomes.at(index).folder / kActualFile), PngEffort::fast,
              {{kRendererNote, result.driver.renderer}});
  }
}

void speak_of_base(std::string& message, const fs::path& golden) {
  for (const fs::path& name : {golden, golden.filename()}) {
    const std::string words = fmt::format("the golden {}", name);
    if (const std::size_t at = message.find(words); at != std::string::npos)
      message.replace(at, words.size(), "the base side's picture");
  }
}

/// An error that is new, or else a failure that may have emptied both pictures.
std::string doubt_about(const Result& result, const Result& base) {
  for (const DriverMessage& message : unusual_messages(result.messages, base.messages)) {
    if (message.kind == "gl_error" || message.spoils_picture)
      return fmt::format("only the new side failed at a call: {}", message_line(message));
  }
  const auto shared = std::ranges::find_if(result.messages, &DriverMessage::spoils_picture);
  if (shared == result.messages.end()) return {};
  return fmt::format("both sides failed at a call that can reach the picture: {}", message_line(*shared));
}

bool was_lost(const Result& result) {
  return (result.status == Status::crash || result.status == Status::timeout) && !result.driver.renderer.empty();
}

/// For a base side that gave nothing to compare with.
void conclude_without_base(Result& result, const Result& base, const std::string& expected_failure) {
  const bool ends_alike = result.status == base.status && result.message == base.message;
  const bool is_skipped = base.status == Status::skip && (result.status == Status::skip || has_pictures(result));
  const bool is_excused = !expected_failure.empty() && was_lost(base) && result.status == base.status;
  result.message = ends_alike ? fmt::format("on both sides, {}", base.message)
                              : fmt::format("on the base side, {}\nOn the new side, {}", base.message,
                                            has_pictures(result) ? "the replay gave a picture" : result.message);
  if (is_skipped) result.status = Status::skip;
  if (is_excused) result.status = Status::expected_failure;
}

class PairComparer {
 public:
  /// The arguments must outlive it.
  PairComparer(const Suite& suite, const CompareOptions& options, RunObserver& observer)
      : suite_(suite), options_(options), observer_(observer) {}

  Result compare(RowPair pair, const std::optional<SpeedRules>& rules) {
    observer_.row_started(pair.changed);
    const Deadline clock{Seconds::zero()};
    Result result = compare_pictures(pair);
    // One of Mesa's lists says so itself, and would otherwise never compare alike.
    if (!pair.changed.trace.unsupported.empty() && !pair.changed.manifest.empty()) {
      result.status = Status::skip;
      result.message = pair.changed.trace.unsupported;
    }
    add_commands(result, pair);
    if (rules && has_both_pictures_) add_speed(result, pair, *rules);
    if (!result.base->doubt.empty()) result.message += "; " + result.base->doubt;
    if (rules && !has_both_pictures_) result.base->not_timed_because = "a side gave no picture";
    result.approvable = false;
    result.seconds = clock.elapsed().count();
    write_result(result);
    observer_.row_done(pair.changed, result);
    return result;
  }

 private:
  /// The result is not stored, so that a comparison that is interrupted leaves none that passed.
  Result run_new_side(const Row& row) {
    Result result = suite_.run_row(row, silent_);
    fs::remove(result.folder / kResultFile);
    return result;
  }

  Result compare_pictures(RowPair& pair) {
    const TemporaryFolder scratch;
    const std::string expected_failure = pair.changed.expected.expected_failure;
    for (Row* row : {&pair.base, &pair.changed}) expect_goldens_in(scratch.path(), *row);
    const Suite base_suite({pair.base}, {.output = scratch / "base", .replay = ReplayMode::full});
    const Result base = base_suite.run_row(pair.base, silent_);
    const bool has_base = has_pictures(base);
    if (has_base) keep_as_goldens(base, pair.base);

    Result result = run_new_side(pair.changed);
    if (result.local_check == "off" && result.driver.renderer == base.driver.renderer) {
      make_strict(pair.changed);
      result = run_new_side(pair.changed);
    }
    result.base = {base.driver};
    if (fs::exists(base.folder / kLogFile)) write_file(result.folder / kBaseLogFile, log_of_base(base));
    has_both_pictures_ = has_base && result.ssim;

    if (!has_base) {
      conclude_without_base(result, base, expected_failure);
    } else if (result.status == Status::skip) {
      result.status = Status::fail;
      result.message = fmt::format("only the base side can run it: {}", result.message);
    } else if (!result.ssim) {
      result.message = fmt::format("on the new side, {}", result.message);
    } else if (result.status == Status::fail) {
      make_strict(pair.base);
      doubt_if_unsteady(result, base_suite.run_row(pair.base, silent_));
    } else {
      result.base->doubt = doubt_about(result, base);
    }
    for (const TargetResult& target : result.targets) speak_of_base(result.message, target.golden);
    const auto rename = [&](auto& outcome, const fs::path& folder) {
      speak_of_base(outcome.message, outcome.golden);
      outcome.golden = fs::exists(folder / kGoldenFile) ? folder / kGoldenFile : "";
    };
    rename(result, result.folder);
    for (TargetResult& target : result.targets) rename(target, target_folder(result.folder, target.call.value_or(0)));
    return result;
  }

  /// A difference is the new side's doing only if the base side agrees with itself.
  static void doubt_if_unsteady(Result& result, const Result& base_again) {
    if (base_again.status == Status::pass) return;
    result.status = Status::error;
    result.message =
        fmt::format("the base side does not repeat its own picture, so this is no verdict: {}", result.message);
  }

  static void add_speed(Result& result, const RowPair& pair, const SpeedRules& rules) try {
    const StoredTrace trace = store_trace_unhashed(pair.changed.trace);
    ReplayJob base = job_for(pair.base, trace);
    ReplayJob changed = job_for(pair.changed, trace);
    for (ReplayJob* job : {&base, &changed}) {
      job->task.fast_forward = true;
      job->log = result.folder / (job == &base ? kBaseLogFile : kLogFile);
      if (std::string obstacle = obstacle_to_timing(*job); !obstacle.empty()) {
        result.base->not_timed_because = std::move(obstacle);
        return;
      }
    }
    const Speed& speed = result.base->speed.emplace(
        compare_speed(base, changed, rules, pair.changed.is_loopable ? "" : "its list calls it nonloopable"));
    if (speed.verdict == "slower") {
      add_finding(result, Status::fail, fmt::format("the frame is slower: {}", speed_text(speed)));
    } else if (result.status == Status::pass) {
      result.message += fmt::format("; the speed is {}: {}", speed.verdict, speed_text(speed));
    }
  } catch (const DriverLost& lost) {
    result.base->not_timed_because = "the driver was lost";
    add_finding(result, lost.outcome() == Replay::Outcome::timeout ? Status::timeout : Status::crash, lost.what());
  } catch (const Error& error) {
    result.base->not_timed_because = "the timing failed";
    add_finding(result, Status::error, error.what());
  }

  static void add_finding(Result& result, Status status, const std::string& message) {
    const bool was_sound = result.status == Status::pass;
    if (was_sound) result.status = status;
    result.message = was_sound ? message : fmt::format("{}\nAlso, {}", result.message, message);
  }

  void add_commands(Result& result, const RowPair& pair) const {
    const TargetResult only{.status = result.status, .local_check = result.local_check};
    result.commands = options_.commands(pair, only);
    for (TargetResult& target : result.targets) {
      target.commands = options_.commands(pair, target);
      if (target.call == result.call) result.commands = target.commands;
    }
  }

  const Suite& suite_;
  const CompareOptions& options_;
  RunObserver& observer_;
  RunObserver silent_;
  bool has_both_pictures_ = false;  ///< Of the pair in hand.
};

}  // namespace

std::vector<Result> compare_sides(const std::vector<RowPair>& pairs, const CompareOptions& options,
                                  RunObserver& observer) {
  std::vector<Row> rows;
  rows.reserve(pairs.size());
  for (const RowPair& pair : pairs) rows.push_back(pair.changed);
  make_folder(options.output);
  Suite suite(rows, {.output = options.output, .replay = ReplayMode::full});
  suite.start(rows, "compare");

  std::optional<SpeedRules> rules = options.speed;
  if (rules) rules->risk /= static_cast<double>(pairs.size());
  PairComparer comparer(suite, options, observer);
  std::vector<Result> results;
  results.reserve(pairs.size());
  for (const RowPair& pair : pairs) results.push_back(comparer.compare(pair, rules));
  return results;
}

}  // namespace retrace
