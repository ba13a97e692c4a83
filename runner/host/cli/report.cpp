#include "report/report.hpp"

#include <memory>

#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "compat/manifests.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/markdown.hpp"
#include "report/terminal.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

struct ReportArguments {
  std::vector<fs::path> outputs;
  std::vector<fs::path> baselines;
  fs::path html;
  fs::path junit;
  fs::path markdown;
  std::string title = Report().title;
  fs::path root;
  std::uint32_t embed_mebibytes = kDefaultEmbedMebibytes;
  bool quiet = false;
  fs::path manifest;
  LoadOptions load;
  Selection selection;
};

std::optional<std::vector<Row>> expected_rows(const ReportArguments& arguments) {
  const Selection& selection = arguments.selection;
  if (!arguments.manifest.empty()) return select_rows(load_rows(arguments.manifest, arguments.load), selection);
  if (!selection.cases.empty() || !selection.backends.empty() || !selection.lanes.empty() ||
      !selection.labels.empty() || selection.shard) {
    fail("--case, --backend, --lane, --label and --shard choose the planned rows, so they need --manifest");
  }
  return std::nullopt;
}

int write_reports(const ReportArguments& arguments) {
  Report report = merge_outputs(arguments.outputs, expected_rows(arguments));
  report.title = arguments.title;
  for (const fs::path& baseline : arguments.baselines) {
    if (std::error_code absent; fs::equivalent(baseline, arguments.outputs.front(), absent))
      fail_at({baseline}, "is the new run itself, and cannot be its baseline");
  }
  if (!arguments.baselines.empty()) report.changes = changes_since(arguments.baselines, report.results);
  if (!arguments.root.empty()) make_paths_relative(report, arguments.root);

  if (!arguments.junit.empty()) write_file(arguments.junit, junit_xml(report));
  if (!arguments.markdown.empty()) write_file(arguments.markdown, markdown_summary(report));
  const fs::path html = arguments.html.empty() ? arguments.outputs.front() / "report.html" : arguments.html;
  const auto overflow = write_html_report(report, html, arguments.embed_mebibytes);

  fmt::print("{}", terminal_summary(report, screen_of(stdout), !arguments.quiet));
  for (const std::string& note : report.notes) fmt::print("{}\n", one_line(note));
  fmt::print("Report: {}\n", one_line(html.native()));
  if (overflow) fmt::print("Keep {} beside it: it holds the pictures that did not fit\n", one_line(overflow->native()));
  return is_green(report.results) ? kExitPassed : kExitFailed;
}

}  // namespace

Command report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  Command command{.name = "report",
                  .summary = "Merge output folders into an HTML report, JUnit XML and a Markdown summary",
                  .examples = {"retrace report retrace-results", "retrace report today --baseline yesterday",
                               "retrace report shard-* --manifest cases.yaml -o report.html --junit junit.xml"},
                  .run = [arguments] { return write_reports(*arguments); }};
  command.positional("OUTPUT", arguments->outputs, "The output folders of a run or of its shards").required();
  command
      .option("--baseline", "DIR", arguments->baselines,
              "Tell what has changed since this run; with several, also each row's history")
      .takes_several = true;
  command.option("-o,--output", "FILE", arguments->html, "The HTML report (default: report.html in the first folder)");
  command.option("--junit", "FILE", arguments->junit, "Also write JUnit XML");
  command.option("--markdown", "FILE", arguments->markdown, "Also write a Markdown summary");
  command.option("--title", "TEXT", arguments->title, "The reports' heading, such as a branch and a commit");
  command.option("--relative-to", "DIR", arguments->root,
                 "Show commands as they are typed in this folder of any checkout");
  command.option("--embed-limit", "MIB", arguments->embed_mebibytes,
                 fmt::format("Pictures and logs beyond this size go into a folder beside the page (default: {})",
                             kDefaultEmbedMebibytes));
  command.flag("-q,--quiet", arguments->quiet, "Print the totals, without the failures");
  command.option("--manifest", "FILE", arguments->manifest,
                 "Fail unless each of its rows has one result, made with its present files and settings");
  add_selection_options(command, arguments->selection);
  add_load_options(command, arguments->load);
  return command;
}

}  // namespace retrace
