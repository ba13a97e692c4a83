#include "report/baseline.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "image/compare.hpp"
#include "image/png.hpp"
#include "report/report.hpp"
#include "report/tally.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

using RowName = std::array<std::string, 3>;

struct PastRun {
  fs::path folder;
  std::string started;
  std::map<RowName, Result> rows;

  const Result* find(const RowName& name) const { return rows.contains(name) ? &rows.at(name) : nullptr; }
};

RowName name_of_row(const Result& result) { return {result.case_name, result.backend, result.lane}; }

PastRun run_of(const fs::path& folder, const std::vector<Result>& results) {
  PastRun run{folder};
  for (const Result& result : results) {
    run.started = std::max(run.started, result.run.started);
    run.rows.emplace(name_of_row(result), result);
  }
  return run;
}

std::string status_or_absent(const Result* result) {
  return result == nullptr ? "absent" : status_words(result->status);
}

/// Whether the row went wrong, excused or not.
bool is_broken(const Result* result) {
  return result != nullptr && (result->status == Status::expected_failure ||
                               (!counts_as_passed(result->status) && result->status != Status::unexpected_pass));
}

std::string picture_change(const fs::path& old_file, const fs::path& new_file) {
  if (!fs::exists(old_file) || !fs::exists(new_file)) return {};
  try {
    const Image before = read_png(old_file);
    const Image now = read_png(new_file);
    if (before == now) return {};
    if (before.width != now.width || before.height != now.height)
      return fmt::format("{}x{} became {}x{}", before.width, before.height, now.width, now.height);
    const Comparison found = compare(before, now, {.local_check = {.enabled = false}});
    return fmt::format("{} changed, SSIM {}", count_of(found.differing_pixels, "pixel"), ssim_text(found.ssim));
  } catch (const Error& error) {
    return error.what();
  }
}

/// How the row's pictures differ from the old ones, which it notes in `changes`. Empty if they do not.
std::string note_changed_pictures(const Result& before, const Result& now, Changes& changes) {
  const std::vector<Result> old_parts = split_by_target(before);
  Strings found;
  for (const Result& part : split_by_target(now)) {
    const bool has_one = before.targets.empty() && now.targets.empty();
    const auto old_part = has_one ? old_parts.begin() : std::ranges::find(old_parts, part.call, &Result::call);
    if (old_part == old_parts.end()) continue;
    const std::string change = picture_change(old_part->folder / kActualFile, part.folder / kActualFile);
    if (change.empty()) continue;
    changes.old_pictures[part.folder] = old_part->folder / kActualFile;
    found.push_back(has_one ? change : fmt::format("call {}: {}", part.call.value_or(0), change));
  }
  return join(found, "; ");
}

std::vector<ChangeGroup> group_changes(const PastRun& old_run, const std::vector<Result>& results, Changes& changes) {
  enum Group { failures, fixes, flakes, pictures, others, came, went };
  std::vector<ChangeGroup> groups = {
      {"New failures"},  {"Fixed"},          {"New flakes"},    {"Changed pictures that still pass"},
      {"Other changes"}, {"Rows that came"}, {"Rows that went"}};
  std::set<RowName> present;
  for (const Result& now : results) {
    const Result* before = old_run.find(*present.insert(name_of_row(now)).first);
    const auto add = [&](Group group, const std::string& detail) {
      groups[group].rows.push_back({now.test_name, status_or_absent(before), status_words(now.status), detail});
    };
    const std::string picture = before == nullptr ? "" : note_changed_pictures(*before, now, changes);
    const bool failed_before = before != nullptr && !counts_as_passed(before->status);
    const bool is_fixed = is_broken(before) && !is_broken(&now) && now.status != Status::skip;
    if (is_fixed) {
      add(fixes, now.status == Status::pass ? "" : now.message);
    } else if (!counts_as_passed(now.status) && !failed_before) {
      add(failures, now.message);
    } else if (before == nullptr) {
      add(came, "");
    } else if (now.status == Status::flake && before->status != Status::flake) {
      add(flakes, now.message);
    } else if (!picture.empty()) {
      add(counts_as_passed(now.status) && !is_broken(&now) ? pictures : others, picture);
    } else if (now.status != before->status) {
      add(others, now.status == Status::pass ? "" : now.message);
    }
    changes.still_failing += failed_before && !counts_as_passed(now.status) && !is_fixed ? 1 : 0;
  }
  for (const auto& [name, before] : old_run.rows) {
    if (!present.contains(name)) groups[went].rows.push_back({before.test_name, status_words(before.status), "absent"});
  }
  std::erase_if(groups, [](const ChangeGroup& group) { return group.rows.empty(); });
  return groups;
}

/// Only rows that both runs replayed count, since each kind of context has its own version string.
Strings changed_drivers(const PastRun& old_run, const std::vector<Result>& results) {
  Strings lines;
  for (const Result& now : results) {
    const Result* before = old_run.find(name_of_row(now));
    if (before == nullptr || before->driver.renderer.empty() || now.driver.renderer.empty()) continue;
    const auto text = [](const DriverFacts& driver) { return fmt::format("{}, {}", driver.renderer, driver.version); };
    const std::string start = now.backend + " was ";
    if (text(before->driver) == text(now.driver) ||
        std::ranges::any_of(lines, [&](const std::string& line) { return line.starts_with(start); }))
      continue;
    lines.push_back(fmt::format("{}{}, and is now {}", start, text(before->driver), text(now.driver)));
  }
  return lines;
}

std::vector<RowHistory> histories_in(const std::vector<PastRun>& runs) {
  std::vector<RowHistory> histories;
  for (const auto& [name, latest] : runs.back().rows) {
    RowHistory& history = histories.emplace_back(RowHistory{latest.test_name});
    for (const PastRun& run : runs) {
      const Result* result = run.find(name);
      history.statuses.push_back(status_or_absent(result));
      history.runs += result != nullptr && result->status != Status::skip ? 1 : 0;
      history.flakes += result != nullptr && result->status == Status::flake ? 1 : 0;
    }
  }
  std::ranges::stable_sort(histories, std::greater(), [](const RowHistory& history) {
    const std::set<std::string> kinds(history.statuses.begin(), history.statuses.end());
    return std::pair(static_cast<double>(history.flakes) / std::max<double>(history.runs, 1), kinds.size());
  });
  return histories;
}

}  // namespace

Changes changes_since(const std::vector<fs::path>& baselines, const std::vector<Result>& results) {
  std::vector<PastRun> runs;
  runs.reserve(baselines.size() + 1);
  for (const fs::path& folder : baselines) {
    runs.push_back(run_of(folder, merge_outputs({folder}, std::nullopt).results));
    const auto is_same = [&](const PastRun& run) { return fs::equivalent(run.folder, folder); };
    if (std::ranges::count_if(runs, is_same) > 1) fail_at({folder}, "is given twice as a baseline");
  }
  std::ranges::stable_sort(runs, {}, &PastRun::started);

  Changes changes{.baseline = runs.back().folder};
  changes.groups = group_changes(runs.back(), results, changes);
  changes.drivers = changed_drivers(runs.back(), results);
  runs.push_back(run_of({}, results));
  if (baselines.size() > 1) changes.histories = histories_in(runs);
  return changes;
}

}  // namespace retrace
