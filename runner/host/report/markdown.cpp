#include "report/markdown.hpp"

#include <algorithm>
#include <map>

#include "report/findings.hpp"
#include "report/tally.hpp"
#include "report/text.hpp"
#include "suite/goldens.hpp"

namespace retrace {
namespace {

constexpr std::size_t kMostTableRows = 100;
constexpr std::size_t kMostDescribed = 10;
constexpr std::size_t kCellWidth = 200;
constexpr std::size_t kDescriptionBytes = 4000;

std::string cell(std::string_view text) { return escape_markdown(one_line(text, kCellWidth)); }

std::string table_row(const Strings& cells) { return fmt::format("| {} |\n", join(cells, " | ")); }

std::string backend_table(const std::vector<Result>& results) {
  struct Totals {
    int passed = 0;
    int failed = 0;
    int skipped = 0;
    double seconds = 0;
  };
  std::map<std::string, Totals> columns;
  for (const Result& result : results) {
    Totals& totals = columns[column_of(result)];
    ++(result.status == Status::skip     ? totals.skipped
       : counts_as_passed(result.status) ? totals.passed
                                         : totals.failed);
    totals.seconds += result.seconds;
  }
  auto renderers = renderers_by(column_of, results);
  std::string table = "\n| Backend | Passed | Failed | Skipped | Time | Renderer |\n|---|--:|--:|--:|--:|---|\n";
  for (const auto& [column, totals] : columns) {
    table += table_row({cell(column), std::to_string(totals.passed), std::to_string(totals.failed),
                        std::to_string(totals.skipped), duration_text(totals.seconds),
                        escape_markdown(one_line(renderers[column], 5 * kCellWidth))});
  }
  return table;
}

std::string result_table(std::string_view heading, const std::vector<const Result*>& results) {
  if (results.empty()) return "";
  std::string table =
      fmt::format("\n### {}\n\n| Status | Case | Backend | SSIM | Cause |\n|---|---|---|--:|---|\n", heading);
  for (std::size_t index = 0; index < std::min(results.size(), kMostTableRows); ++index) {
    const Result& result = *results[index];
    table += table_row({status_words(result.status), cell(result.case_name), cell(column_of(result)),
                        ssim_text(result.ssim), cell(result.message)});
  }
  if (results.size() > kMostTableRows) {
    table += fmt::format("\nThe HTML report has the other {}.\n", results.size() - kMostTableRows);
  }
  return table;
}

std::string findings_table(const Findings& findings) {
  std::string table = fmt::format("\n### {}\n\n{}{}", findings.title, table_row(findings.headings),
                                  table_row(Strings(findings.headings.size(), "---")));
  for (std::size_t index = 0; index < std::min(findings.lines.size(), kMostTableRows); ++index) {
    Strings cells;
    for (const std::string& text : findings.lines[index]) {
      const bool is_plot = findings.headings[cells.size()] == kPlotHeading && !text.empty();
      cells.push_back(is_plot ? fmt::format("`{}`", backslashed(text, "|")) : cell(text));
    }
    table += table_row(cells);
  }
  if (findings.lines.size() > kMostTableRows)
    table += fmt::format("\nThe HTML report has the other {}.\n", findings.lines.size() - kMostTableRows);
  return findings.remark.empty() ? table : fmt::format("{}\n{}\n", table, findings.remark);
}

std::string descriptions(const std::vector<const Result*>& failures) {
  std::string text;
  for (std::size_t index = 0; index < std::min(failures.size(), kMostDescribed); ++index) {
    Result shortened = *failures[index];
    if (shortened.message.size() > kDescriptionBytes) {
      shortened.message.replace(kDescriptionBytes, std::string::npos, " …");
    }
    text += fmt::format("\n<details><summary>{}</summary>\n\n{}\n</details>\n",
                        escape_markup(one_line(shortened.test_name, kCellWidth)), markdown_block(describe(shortened)));
  }
  return text;
}

}  // namespace

std::string markdown_summary(const Report& report) {
  std::vector<const Result*> failures;
  std::vector<const Result*> remarks;
  std::vector<const Result*> skips;
  for (const Result& result : report.results) {
    if (result.status != Status::pass)
      (result.status == Status::skip ? skips : counts_as_passed(result.status) ? remarks : failures).push_back(&result);
  }
  std::string text = escape_markdown(notice_of_changes(report.results));
  if (!text.empty()) text = fmt::format("> ⚠️ **{}**\n\n", text);
  text += fmt::format("## {} {}\n\n**{}**\n", is_green(report.results) ? "✅" : "❌", cell(report.title),
                      verdict_line(report.results));
  for (const std::string& note : report.notes) text += fmt::format("\n> {}\n", escape_markdown(note));
  for (const std::string& line : summary_of_findings(report)) text += fmt::format("\n{}\n", cell(line));
  for (const Findings& findings : findings_of(report)) text += findings_table(findings);
  return text + backend_table(report.results) + result_table("Failures", failures) + descriptions(failures) +
         result_table("Passed with a remark", remarks) + result_table("Skipped", skips);
}

}  // namespace retrace
