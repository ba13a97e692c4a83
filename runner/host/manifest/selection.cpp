#include <algorithm>
#include <functional>
#include <set>

#include "manifest/duration_hints.hpp"
#include "manifest/row.hpp"

namespace retrace {
namespace {

/// One word of one option of the selection.
struct Filter {
  std::string option;
  std::string word;
  std::function<Strings(const Row&)> values;

  bool admits(const Row& row) const {
    return std::ranges::any_of(values(row), [&](const std::string& value) {
      return option == "--case" ? matches_glob(value, word) : value == word;
    });
  }
};

/// A row must pass one filter of each group.
std::vector<std::vector<Filter>> filter_groups(const Selection& selection) {
  std::vector<std::vector<Filter>> groups;
  const auto add = [&](const char* option, const Strings& words, const std::function<Strings(const Row&)>& values) {
    if (words.empty()) return;
    groups.emplace_back();
    for (const std::string& word : words) groups.back().push_back({option, word, values});
  };
  add("--case", selection.cases, [](const Row& row) { return Strings{row.case_name}; });
  add("--backend", selection.backends, [](const Row& row) { return Strings{row.driver.backend}; });
  add("--lane", selection.lanes, [](const Row& row) { return Strings{row.driver.lane}; });
  for (const std::string& label : selection.labels) add("--label", {label}, &Row::labels);
  return groups;
}

/// A mistyped word must not hide behind another that matches.
void require_a_match(const Filter& filter, const std::vector<Row>& rows) {
  if (std::ranges::any_of(rows, [&](const Row& row) { return filter.admits(row); })) return;
  std::set<std::string> values;
  for (const Row& row : rows) {
    for (std::string& value : filter.values(row)) values.insert(std::move(value));
  }
  constexpr std::size_t kMostToList = 12;
  const Strings known(values.begin(), values.end());
  fail("{} {} selects no row; {}", filter.option, filter.word,
       known.size() > kMostToList ? "the nearest is " + nearest_word(filter.word, known)
                                  : "the manifest has " + join(known, ", "));
}

}  // namespace

std::vector<Row> select_rows(const std::vector<Row>& rows, const Selection& selection) {
  const auto groups = filter_groups(selection);
  Strings words;
  for (const auto& group : groups) {
    for (const Filter& filter : group) {
      require_a_match(filter, rows);
      words.insert(words.end(), {filter.option, filter.word});
    }
  }
  std::vector<int> shards;
  if (selection.shard) {
    shards = assign_shards(rows, selection.shard->count);
    words.insert(words.end(), {"--shard", fmt::format("{}/{}", selection.shard->index, selection.shard->count)});
  }

  std::vector<Row> selected;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (selection.shard && shards[i] != selection.shard->index) continue;
    const auto passes = [&](const std::vector<Filter>& group) {
      return std::ranges::any_of(group, [&](const Filter& filter) { return filter.admits(rows[i]); });
    };
    if (std::ranges::all_of(groups, passes)) selected.push_back(rows[i]);
  }
  if (selected.empty()) fail("the selection is empty: no row matches all of {}", shell_line(words));
  return selected;
}

std::vector<int> assign_shards(const std::vector<Row>& rows, int count) {
  if (count < 1) fail("the number of shards must be 1 or more, not {}", count);
  if (static_cast<std::size_t>(count) > rows.size()) {
    fail("{} shards are more than the {} rows, so one would be empty", count, rows.size());
  }
  constexpr double kLeastCost = 1e-3;  // Rows that weigh nothing would all go into one shard.
  std::vector<double> costs;
  costs.reserve(rows.size());
  for (const Row& row : rows) costs.push_back(std::max(row.cost, kLeastCost));
  std::vector<int> shards = pack_longest_first(costs, count);
  for (int& shard : shards) ++shard;
  return shards;
}

}  // namespace retrace
