#include "report/report.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "report/tally.hpp"
#include "report/text.hpp"
#include "suite/row_inputs.hpp"
#include "suite/run.hpp"
#include "suite/run_plan.hpp"

namespace retrace {
namespace {

using RowKey = std::tuple<std::string, std::string, std::string>;
using ResultsByRow = std::map<RowKey, std::vector<Result>>;

RowKey key_of(const Row& row) { return {row.case_name, row.driver.backend, row.driver.lane}; }
RowKey key_of(const Result& result) { return {result.case_name, result.backend, result.lane}; }

Result error_for(const Row& row, std::string message) {
  return {.case_name = row.case_name,
          .backend = row.driver.backend,
          .lane = row.driver.lane,
          .test_name = row.test_name,
          .labels = row.labels,
          .status = Status::error,
          .message = std::move(message)};
}

Result missing_result(const PlannedRow& row, std::string_view cause) {
  return error_for(
      {.case_name = row.case_name, .test_name = row.test_name, .driver = {.backend = row.backend, .lane = row.lane}},
      fmt::format("the row is planned but has no result: {}", cause));
}

void mark_stale(Result& result, std::string_view cause) {
  result.message =
      fmt::format("the result is stale: {}\nIt was {}: {}", cause, status_words(result.status), result.message);
  result.status = Status::error;
  result.commands.erase("approve");
  for (TargetResult& target : result.targets) target.commands.erase("approve");
}

/// A folder keeps the results of rows that later runs left out, also after the library was built anew.
void mark_those_of_earlier_builds(std::vector<Result>& results) {
  std::ranges::stable_sort(results, std::greater(), [](const Result& result) { return result.run.started; });
  std::map<std::pair<fs::path, fs::path>, std::string> newest;
  for (Result& result : results) {
    if (!result.inputs) continue;
    for (const LibraryFile& library : result.inputs->libraries) {
      const fs::path output = result.folder.parent_path().parent_path();
      if (newest.try_emplace({output, library.file}, library.sha256).first->second == library.sha256) continue;
      mark_stale(result, fmt::format("a later run in its folder had another build of {}", library.file));
      break;
    }
  }
}

/// The row that writes into `folder`, for a result that cannot tell.
Row row_of_folder(const fs::path& folder, const std::vector<Row>& plan) {
  const fs::path below_output = folder.parent_path().filename() / folder.filename();
  if (const auto planned = std::ranges::find(plan, below_output, &Row::folder); planned != plan.end()) return *planned;
  Row row{.case_name = folder.parent_path().filename(), .driver = {.backend = folder.stem()}};
  if (folder.has_extension()) row.driver.lane = folder.extension().string().substr(1);
  return row;
}

Result read_or_explain(const fs::path& folder, const std::vector<Row>& plan) {
  Result result;
  try {
    result = read_result(folder);
  } catch (const Error& error) {
    result = error_for(row_of_folder(folder, plan), error.what());
    result.folder = folder;
  }
  if (result.test_name.empty()) result.test_name = fmt::format("retrace.{}.{}", result.case_name, column_of(result));
  return result;
}

/// A row's only result, or else an error that shows the pictures of one that failed.
Result only_result(const std::vector<Result>& found) {
  if (found.size() == 1) return found.front();
  Result shown = found.front();
  Strings places;
  for (const Result& result : found) {
    places.push_back(fmt::format("{} ({})", result.folder, status_words(result.status)));
    if (!counts_as_passed(result.status)) shown = result;
  }
  shown.status = Status::error;
  shown.message = fmt::format("the row has {} results where it must have one: {}", found.size(), join(places, ", "));
  return shown;
}

std::string note_on_unplanned(const std::vector<Result>& unplanned) {
  constexpr std::size_t kMostNamed = 5;
  Strings names;
  for (const Result& result : unplanned) {
    if (names.size() < kMostNamed) names.push_back(result.test_name);
  }
  return fmt::format("Left out {} outside the plan ({} failed): {}{}", count_of(unplanned.size(), "result"),
                     count_failures(unplanned), join(names, ", "), unplanned.size() > kMostNamed ? " and more" : "");
}

/// Adds an error for each row that a plan in these folders set out to run, and that left no result beside it.
void add_unfinished_rows(const std::vector<RunPlan>& plans, ResultsByRow& found) {
  std::set<fs::path> seen;
  for (const RunPlan& plan : plans) {
    for (const PlannedRow& row : plan.rows) {
      const fs::path folder = plan.file.parent_path().parent_path() / row.folder;
      if (fs::exists(folder / kResultFile) || !seen.insert(folder).second) continue;
      Result result = missing_result(
          row, fmt::format("the run of {} ended early or is still going; its plan is {}", plan.run.started, plan.file));
      result.folder = folder;
      found[key_of(result)].push_back(std::move(result));
    }
  }
}

/// Adds an error for each row of a shard that is not in these folders, or for the shard where its rows are unknown.
void add_missing_shards(const std::vector<RunPlan>& plans, ResultsByRow& found) {
  std::set<int> counts;
  for (const auto& [key, results] : found) counts.insert(results.front().run.shards);
  const std::size_t rows_before = found.size();
  std::set<std::pair<int, int>> present;
  for (const RunPlan& plan : plans) {
    present.emplace(plan.run.shard, plan.run.shards);
    for (const PlannedRow& row : plan.rows_of_all_shards) {
      if (found.contains({row.case_name, row.backend, row.lane})) continue;
      found[{row.case_name, row.backend, row.lane}] = {missing_result(row, "its shard's output is missing")};
    }
  }
  if (found.size() > rows_before) return;
  for (const int count : counts) {
    for (int shard = 1; count > 1 && shard <= count; ++shard) {
      if (present.contains({shard, count})) continue;
      const std::string name = fmt::format("shard-{}-of-{}", shard, count);
      const Result result = error_for({.case_name = name, .test_name = name, .driver = {.backend = "shards"}},
                                      "the run has this shard, and its output is missing");
      found[key_of(result)] = {result};
    }
  }
}

/// A row without a result is run by the command that its run planned, or else by a plain one.
void offer_to_run(std::vector<Result>& results, const std::vector<RunPlan>& plans, const std::vector<Row>& rows) {
  std::map<RowKey, Result*> idle;
  for (Result& result : results) {
    if (result.status == Status::error && result.commands.empty()) idle[key_of(result)] = &result;
  }
  const auto offer = [&](const PlannedRow& row) {
    const auto found = idle.find({row.case_name, row.backend, row.lane});
    if (found != idle.end() && !row.command.empty()) found->second->commands.emplace("repeat", row.command);
  };
  for (const RunPlan& plan : plans) std::ranges::for_each(plan.rows, offer);
  for (const RunPlan& plan : plans) std::ranges::for_each(plan.rows_of_all_shards, offer);
  for (const Row& row : rows) {
    if (idle.contains(key_of(row))) offer(planned_rows({row}, {}).front());
  }
}

Result result_for(const Row& row, const std::vector<Result>& found) {
  if (found.empty()) {
    return error_for(row,
                     "the row is planned but has no result: its shard's output is missing, or the run ended early");
  }
  Result result = only_result(found);
  try {
    if (result.status != Status::error) require_current(result, row, inputs_of(row));
  } catch (const Error& error) {
    mark_stale(result, error.what());
  }
  return result;
}

/// Takes the prefix off each word of a shell line that starts with it. A word that is no more than that becomes ".".
std::string without_prefix(std::string line, const std::string& prefix) {
  for (std::size_t at = line.find(prefix); at != std::string::npos; at = line.find(prefix, at + 1)) {
    if (at > 0 && line[at - 1] != ' ' && line[at - 1] != '\'') continue;
    const std::size_t end = at + prefix.size();
    const char word_end = at > 0 ? line[at - 1] : ' ';
    line.replace(at, prefix.size(), end == line.size() || line[end] == word_end ? "." : "");
  }
  return line;
}

}  // namespace

Report merge_outputs(const std::vector<fs::path>& outputs, const std::optional<std::vector<Row>>& expected) {
  const std::vector<Row> rows = expected.value_or(std::vector<Row>());
  std::vector<Result> all;
  std::vector<RunPlan> plans;
  for (const fs::path& output : outputs) {
    const std::size_t before = all.size() + plans.size();
    for (const fs::path& folder : find_result_folders(output)) all.push_back(read_or_explain(folder, rows));
    std::ranges::move(read_plans(output), std::back_inserter(plans));
    if (all.size() + plans.size() == before && !expected) {
      fail_at({.file = output}, "holds no {}, so there is nothing to report", kResultFile);
    }
  }
  mark_those_of_earlier_builds(all);
  ResultsByRow found;
  for (Result& result : all) found[key_of(result)].push_back(std::move(result));
  add_unfinished_rows(plans, found);
  if (!expected) add_missing_shards(plans, found);

  Report report;
  for (const Row& row : rows) {
    const auto results = found.extract(key_of(row));
    report.results.push_back(result_for(row, results ? results.mapped() : std::vector<Result>()));
  }
  std::vector<Result> unplanned;
  for (const auto& [key, results] : found) (expected ? unplanned : report.results).push_back(only_result(results));
  offer_to_run(report.results, plans, rows);
  if (!unplanned.empty()) report.notes.push_back(note_on_unplanned(unplanned));
  const bool knows_shards = std::ranges::any_of(plans, [](const RunPlan& plan) { return plan.run.shards > 1; });
  if (!expected && outputs.size() > 1 && !knows_shards) {
    report.notes.emplace_back("Merged without --manifest, so a run whose folder is missing would go unnoticed");
  }
  return report;
}

void make_paths_relative(Report& report, const fs::path& root) {
  std::error_code error;
  const std::string prefix = fs::canonical(root, error) / "";
  if (error) fail_at({.file = root}, "cannot make paths relative to it: {}", error.message());
  const auto shorten = [&](auto& outcome) {
    outcome.golden = without_prefix(outcome.golden, prefix);
    for (auto& [purpose, line] : outcome.commands) line = without_prefix(line, prefix);
  };
  for (Result& result : report.results) {
    shorten(result);
    std::ranges::for_each(result.targets, shorten);
  }
}

}  // namespace retrace
