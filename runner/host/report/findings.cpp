#include "report/findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "report/tally.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

const Speed* speed_of(const Result& result) {
  return result.base && result.base->speed ? &*result.base->speed : nullptr;
}

std::string row_label(const Result& result) { return fmt::format("{} {}", result.case_name, column_of(result)); }

std::string milliseconds_text(double seconds) {
  return fmt::format("{:.{}f} ms", seconds * 1000, seconds < 0.01 ? 3 : 1);
}

/// On a logarithmic scale that reaches `reach` on both sides of "|", which is no change.
std::string interval_plot(const Ratio& ratio, double reach) {
  constexpr int kHalf = 10;
  const auto column = [&](double value) {
    return kHalf + std::lround(std::clamp(std::log(value) / reach, -1.0, 1.0) * kHalf);
  };
  std::string plot(2 * kHalf + 1, '.');
  std::fill(plot.begin() + column(ratio.low), plot.begin() + column(ratio.high) + 1, '=');
  plot[kHalf] = '|';
  plot[column(ratio.value)] = 'o';
  return plot;
}

void add_speed_findings(const std::vector<Result>& results, std::vector<Findings>& all) {
  constexpr double kShareWorthNaming = 0.01;
  std::vector<const Result*> timed;
  Findings remarks{"Remarks on the timing", "", {"Case", "Remark"}};
  double reach = 0;
  for (const Result& result : results) {
    if (result.base && !result.base->not_timed_because.empty())
      remarks.lines.push_back({row_label(result), "not timed: " + result.base->not_timed_because});
    const Speed* speed = speed_of(result);
    if (speed == nullptr) continue;
    timed.push_back(&result);
    reach = std::max({reach, 0.1, 1.25 * std::abs(std::log(speed->ratio.value_or(Ratio()).value))});
    if (!speed->no_loop_because.empty())
      remarks.lines.push_back({row_label(result), "not looped: " + speed->no_loop_because});
    if (std::abs(speed->scheduler_share) >= kShareWorthNaming) {
      remarks.lines.push_back(
          {row_label(result),
           fmt::format("widened by {:.0f}%: the scheduler interrupted the {} side more often",
                       100 * std::abs(speed->scheduler_share), speed->scheduler_share > 0 ? "new" : "base")});
    }
  }
  std::ranges::stable_sort(timed, std::greater(),
                           [](const Result* result) { return speed_of(*result)->ratio.value_or(Ratio()).value; });

  Findings frames{"Time of the target frame",
                  fmt::format("The intervals hold all together with 95% confidence. The plot runs from {} to {}.",
                              percent_text(std::exp(-reach)), percent_text(std::exp(reach))),
                  {"Case", "Verdict", "Change", "Interval", kPlotHeading, "Base", "New", "Clock", "Rounds"}};
  Findings costs{"Shader compiling with a cold cache, and peak memory",
                 "These decide nothing.",
                 {"Case", "Compile, base", "Compile, new", "Memory, base", "Memory, new"}};
  for (const Result* result : timed) {
    const Speed& speed = *speed_of(*result);
    const std::optional<Ratio>& ratio = speed.ratio;
    frames.lines.push_back({row_label(*result), speed.verdict, ratio ? percent_text(ratio->value) : "?",
                            ratio ? percent_text(ratio->low) + " to " + percent_text(ratio->high) : "too few rounds",
                            ratio ? interval_plot(*ratio, reach) : "", milliseconds_text(speed.frame_seconds[0]),
                            milliseconds_text(speed.frame_seconds[1]), speed.clock,
                            std::to_string(speed.rounds.size())});
    costs.lines.push_back(
        {row_label(*result), milliseconds_text(speed.compile_seconds[0]), milliseconds_text(speed.compile_seconds[1]),
         fmt::format("{} MiB", speed.peak_bytes[0] >> 20), fmt::format("{} MiB", speed.peak_bytes[1] >> 20)});
  }
  all.insert(all.end(), {frames, costs, remarks});
}

Findings doubts_in(const std::vector<Result>& results) {
  Findings doubts{"Doubts about pictures that are alike", "", {"Case", "Doubt"}};
  for (const Result& result : results)
    if (result.base && !result.base->doubt.empty()) doubts.lines.push_back({row_label(result), result.base->doubt});
  return doubts;
}

void add_change_findings(const Changes& changes, std::vector<Findings>& all) {
  for (const ChangeGroup& group : changes.groups) {
    Findings& table = all.emplace_back(Findings{group.title, "", {"Row", "Before", "Now", "Detail"}});
    for (const RowChange& row : group.rows) table.lines.push_back({row.test_name, row.before, row.now, row.detail});
  }
  Findings& table = all.emplace_back(Findings{"History", "The oldest run comes first.", {"Row", "Flake rate", "Runs"}});
  for (const RowHistory& row : changes.histories) {
    const double rate = 100.0 * row.flakes / std::max<double>(row.runs, 1);
    table.lines.push_back(
        {row.test_name, fmt::format("{:.0f}% ({} of {})", rate, row.flakes, row.runs), join(row.statuses, ", ")});
  }
}

}  // namespace

std::vector<Findings> findings_of(const Report& report) {
  std::vector<Findings> all;
  if (report.changes) add_change_findings(*report.changes, all);
  all.push_back(doubts_in(report.results));
  add_speed_findings(report.results, all);
  std::erase_if(all, [](const Findings& findings) { return findings.lines.empty(); });
  return all;
}

Strings summary_of_findings(const Report& report) {
  Strings lines;
  if (report.changes) {
    Strings parts;
    for (const ChangeGroup& group : report.changes->groups)
      parts.push_back(fmt::format("{}: {}", to_lower(group.title), group.rows.size()));
    if (parts.empty()) parts.emplace_back("nothing has changed");
    if (report.changes->still_failing > 0)
      parts.push_back(fmt::format("still failing: {}", report.changes->still_failing));
    lines.push_back(fmt::format("Since {}, {}", report.changes->baseline, join(parts, "; ")));
    lines.insert(lines.end(), report.changes->drivers.begin(), report.changes->drivers.end());
  }
  if (const std::size_t doubts = doubts_in(report.results).lines.size(); doubts > 0)
    lines.push_back(
        fmt::format("Doubts: {} with failed calls, although the pictures are alike", count_of(doubts, "row")));
  std::map<std::string, int> counts;
  for (const Result& result : report.results) {
    if (const Speed* speed = speed_of(result)) ++counts[speed->verdict];
    if (result.base && !result.base->not_timed_because.empty()) ++counts["not timed"];
  }
  Strings parts;
  for (const char* verdict : {"slower", "undecided", "alike", "faster", "not timed"}) {
    if (counts.contains(verdict)) parts.push_back(fmt::format("{} {}", counts[verdict], verdict));
  }
  if (!parts.empty()) lines.push_back("Speed: " + join(parts, ", "));
  if (counts.contains("undecided"))
    lines.emplace_back("An undecided case passes; a larger --time-budget may decide it");
  return lines;
}

}  // namespace retrace
