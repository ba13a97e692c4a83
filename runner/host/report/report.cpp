#include "report/report.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "report/tally.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

using RowKey = std::tuple<std::string, std::string, std::string>;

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

/// Takes the prefix off each word of a shell line that starts with it.
std::string without_prefix(std::string line, const std::string& prefix) {
  for (std::size_t at = line.find(prefix); at != std::string::npos; at = line.find(prefix, at + 1)) {
    if (at == 0 || line[at - 1] == ' ' || line[at - 1] == '\'') line.erase(at, prefix.size());
  }
  return line;
}

}  // namespace

Report merge_outputs(const std::vector<fs::path>& outputs, const std::optional<std::vector<Row>>& plan) {
  const std::vector<Row> planned = plan.value_or(std::vector<Row>());
  std::map<RowKey, std::vector<Result>> found;
  for (const fs::path& output : outputs) {
    const std::vector<fs::path> folders = find_result_folders(output);
    if (folders.empty() && !plan) fail_at({.file = output}, "holds no {}, so there is nothing to report", kResultFile);
    for (const fs::path& folder : folders) {
      Result result = read_or_explain(folder, planned);
      found[key_of(result)].push_back(std::move(result));
    }
  }

  Report report;
  for (const Row& row : planned) {
    const auto results = found.extract(key_of(row));
    report.results.push_back(results ? only_result(results.mapped())
                                     : error_for(row,
                                                 "the row is planned but has no result: its shard's output is "
                                                 "missing, or the run ended early"));
  }
  std::vector<Result> unplanned;
  for (const auto& [key, results] : found) (plan ? unplanned : report.results).push_back(only_result(results));

  if (!unplanned.empty()) report.notes.push_back(note_on_unplanned(unplanned));
  if (!plan && outputs.size() > 1) {
    report.notes.emplace_back("Merged without --manifest, so rows that have no result would go unnoticed");
  }
  return report;
}

void make_paths_relative(Report& report, const fs::path& root) {
  std::error_code error;
  const std::string prefix = fs::canonical(root, error) / "";
  if (error) fail_at({.file = root}, "cannot make paths relative to it: {}", error.message());
  for (Result& result : report.results) {
    result.golden = without_prefix(result.golden, prefix);
    for (auto& [purpose, line] : result.commands) line = without_prefix(line, prefix);
  }
}

}  // namespace retrace
