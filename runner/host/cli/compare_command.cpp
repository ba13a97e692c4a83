#include <algorithm>
#include <memory>
#include <set>

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "cli/side_options.hpp"
#include "compat/manifests.hpp"
#include "report/html.hpp"
#include "report/live_progress.hpp"
#include "report/markdown.hpp"
#include "report/text.hpp"
#include "suite/compare_sides.hpp"
#include "suite/row_commands.hpp"
#include "suite/trace_rows.hpp"

namespace retrace {
namespace {

struct CompareArguments {
  fs::path file;
  SideOptions base;
  SideOptions changed;
  Selection selection;
  LoadOptions load;
  Strings variables;
  fs::path output = "retrace-comparison";
  std::optional<double> max_slowdown;
  std::optional<double> budget;
  std::string clock;
  bool no_speed = false;
};

/// The rows of one side.
class SideRows {
 public:
  /// Both must outlive it.
  SideRows(const CompareArguments& arguments, const SideOptions& side)
      : side_(side), driver_(side.over({.choice = arguments.load.driver, .variables = arguments.variables})) {
    LoadOptions load = arguments.load;
    load.driver = driver_.choice;
    load.judges = false;
    const Selection& selection = arguments.selection;
    rows_ = holds_traces(arguments.file)
                ? rows_of_traces(arguments.file, selection.backends, selection.lanes, load.driver)
                : load_rows(arguments.file, load);
  }

  const std::vector<Row>& all() const { return rows_; }

  /// What this side runs in the place of a row of either side.
  Row in_place_of(const Row& like) const {
    const auto own = std::ranges::find(rows_, like.test_name, &Row::test_name);
    Row row =
        row_on(rows_, own == rows_.end() ? like : *own, side_.backend.empty() ? like.driver.backend : side_.backend,
               side_.lane.empty() ? like.driver.lane : side_.lane, driver_.choice);
    for (const auto& [name, value] : driver_.environment()) {
      row.driver.environment[name] = value;
      if (row.driver.helper) row.driver.helper->environment[name] = value;
    }
    for (const fs::path& library : {row.driver.egl_library, row.driver.gl_library}) {
      if (library.has_parent_path() && row.driver.remotes.empty()) open_for_reading(library);
    }
    return row;
  }

 private:
  const SideOptions& side_;
  DriverOptions driver_;
  std::vector<Row> rows_;
};

/// Where a side names its backend, a case's other backends would only repeat the comparison. The same goes for lanes.
std::vector<RowPair> pairs_for(const CompareArguments& arguments) {
  const SideRows base(arguments, arguments.base);
  const SideRows changed(arguments, arguments.changed);
  const bool by_backend = arguments.base.backend.empty() && arguments.changed.backend.empty();
  const bool by_lane = arguments.base.lane.empty() && arguments.changed.lane.empty();
  std::set<Strings> seen;
  std::vector<RowPair> pairs;
  for (const Row& row : select_rows(changed.all(), arguments.selection)) {
    if (seen.insert({row.case_name, by_backend ? row.driver.backend : "", by_lane ? row.driver.lane : ""}).second)
      pairs.push_back({base.in_place_of(row), changed.in_place_of(row)});
  }
  return pairs;
}

/// A command on one pair, whose sides are called `first` and `second`.
Strings words_for(const char* command, const CompareArguments& arguments, const RowPair& pair, const char* first,
                  const char* second) {
  const Row& row = pair.changed;
  Strings words = {retrace_program_word(), command, row.manifest.empty() ? row.trace.file : row.manifest};
  const auto add = [&](const Strings& more) { words.insert(words.end(), more.begin(), more.end()); };
  const auto add_side = [&](SideOptions side, const Driver& driver, const char* name) {
    side.backend = driver.backend;
    side.lane = driver.lane == kMonolith && pair.base.driver.lane == row.driver.lane ? "" : driver.lane;
    add(side.arguments(name));
  };
  if (!row.manifest.empty()) add({"--case", backslashed(row.case_name, "*?[\\")});
  add_side(arguments.base, pair.base.driver, first);
  add_side(arguments.changed, row.driver, second);
  for (const std::string& variable : arguments.variables) add({"--env", variable});
  add(load_arguments(arguments.load));
  return words;
}

std::map<std::string, std::string> commands_of_pair(const CompareArguments& arguments, const RowPair& pair,
                                                    const TargetResult& target) {
  Strings repeat = words_for("compare", arguments, pair, "base", "new");
  if (arguments.max_slowdown) repeat.insert(repeat.end(), {"--max-slowdown", fmt::to_string(*arguments.max_slowdown)});
  if (arguments.no_speed) repeat.emplace_back("--no-speed");
  std::map<std::string, std::string> commands = {{"repeat", shell_line(repeat)}};
  if (target.status != Status::fail || target.local_check.empty() || !is_apitrace(pair.changed)) return commands;

  Strings bisect = words_for("bisect", arguments, pair, "good", "bad");
  if (target.call) bisect.insert(bisect.end(), {"--call", std::to_string(*target.call)});
  if (pair.changed.fast_forward) bisect.emplace_back("--full-replay");
  if (target.local_check == "strict") bisect.emplace_back("--exact");
  commands["bisect"] = shell_line(bisect);
  return commands;
}

std::optional<SpeedRules> speed_rules_for(const CompareArguments& arguments) {
  if (arguments.no_speed && (arguments.max_slowdown || arguments.budget || !arguments.clock.empty()))
    fail("--no-speed times nothing, so --max-slowdown, --time-budget and --clock do not go with it");
  if (arguments.no_speed) return std::nullopt;
  SpeedRules rules;
  if (arguments.max_slowdown) rules.limit = 1 + *arguments.max_slowdown / 100;
  if (arguments.budget) rules.budget = Seconds(*arguments.budget);
  if (!arguments.clock.empty()) rules.clock = arguments.clock == "gpu" ? FrameClock::gpu : FrameClock::processor;
  return rules;
}

int run_comparison(const CompareArguments& arguments) {
  if (arguments.base.empty() && arguments.changed.empty())
    fail("say how the two sides differ, as with --base-library OLD --new-library NEW, or with --new-env NAME=VALUE");
  if (arguments.output.empty()) fail("--output: the folder's name is empty");
  parse_variables("--base-env", arguments.base.variables);
  parse_variables("--new-env", arguments.changed.variables);
  const CompareOptions options{arguments.output, speed_rules_for(arguments),
                               [&](const auto&... about) { return commands_of_pair(arguments, about...); }};
  const std::vector<RowPair> pairs = pairs_for(arguments);
  std::vector<Row> rows;
  rows.reserve(pairs.size());
  for (const RowPair& pair : pairs) rows.push_back(pair.changed);

  Report report{.title = "retrace compare"};
  {
    LiveProgress progress(rows, stdout);
    report.results = compare_sides(pairs, options, progress);
  }
  write_file(arguments.output / "summary.md", markdown_summary(report));
  write_html_report(report, arguments.output / "report.html");
  fmt::print("{}", terminal_summary(report, screen_of(stdout)));
  fmt::print("Report: {}\n", one_line((arguments.output / "report.html").native()));
  return is_green(report.results) ? kExitPassed : kExitFailed;
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<CompareArguments>();
  Command command{.name = "compare",
                  .summary = "Hold the pictures and the speed of a new driver against those of a base one",
                  .examples = {"retrace compare cases.yaml --base-library old/libGL.so --new-library new/libGL.so",
                               "retrace compare traces/ --base-mesa mesa-main --new-mesa mesa-mine --max-slowdown 3"},
                  .run = [arguments] { return run_comparison(*arguments); }};
  command.positional("MANIFEST", arguments->file, "A manifest, one of Mesa's lists, a folder of traces, or one trace")
      .required();
  add_side_options(command, "base", arguments->base);
  add_side_options(command, "new", arguments->changed);
  command.option("--max-slowdown", "PERCENT", arguments->max_slowdown,
                 "Fail a case whose frame is shown to be slower by more than this (default: 5)");
  command.option("--time-budget", "SECONDS", arguments->budget, "How long one case may be timed (default: 60)");
  command.option("--clock", "CLOCK", arguments->clock, "What times a frame (default: a GPU's timer, if there is one)")
      .one_of({"gpu", "processor"});
  command.flag("--no-speed", arguments->no_speed, "Compare only the pictures");
  command.option("--output", "DIR", arguments->output, "Where results and reports go (default: retrace-comparison)");
  add_selection_options(command, arguments->selection);
  command.option("--env", "NAME=VALUE", arguments->variables, "Set a variable for both sides; may be repeated");
  add_load_options(command, arguments->load);
  return command;
}

}  // namespace retrace
