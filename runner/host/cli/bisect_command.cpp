#include <cstdio>
#include <memory>

#include "base/files.hpp"
#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/debug_options.hpp"
#include "cli/side_options.hpp"
#include "debugger/bisect_report.hpp"
#include "report/terminal.hpp"
#include "suite/row_commands.hpp"

namespace retrace {
namespace {

struct BisectOptions {
  DebugOptions debug;
  SideOptions good;
  SideOptions bad;
  std::string backend;
  fs::path output = "retrace-bisect";
  CallNumber from = 0;
  std::optional<std::uint8_t> tolerance;
  std::optional<int> min_patch;
  bool exact = false;
  bool full_replay = false;
  bool fast_forward = false;
  bool all_renders = false;
  bool json = false;
};

std::string serve_line_for(const DebugOptions& options, const DebugJob& bad, CallNumber call) {
  Strings words = {retrace_program_word(), "serve", fs::absolute(options.file)};
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {name, value});
  };
  add("--case", options.case_name);
  add("--call", std::to_string(call));
  add("--backend", bad.driver.backend);
  if (bad.driver.lane != kMonolith) add("--lane", bad.driver.lane);
  if (!options.driver.manifest.empty()) add("--manifest", fs::absolute(options.driver.manifest));
  for (const std::string& variable : options.driver.variables) add("--env", variable);
  LoadOptions load = options.load;
  load.driver = options.driver.choice;
  for (const std::string& word : load_arguments(load)) words.push_back(word);
  return shell_line(words);
}

Strictness strictness_for(const BisectOptions& options, const DebugJob& bad) {
  Strictness strictness{bad.row ? bad.row->expected.gate : Gate(), options.exact};
  LocalCheck& check = strictness.gate.local_check;
  if (options.tolerance) check.tolerance = *options.tolerance;
  check.min_patch = options.min_patch.value_or(check.min_patch);
  return strictness;
}

void check_bisect_options(const BisectOptions& options) {
  if (options.good.empty() && options.bad.empty())
    fail("say how the two sides differ, as with --good DirectGLES --bad DirectVulkan, or with --bad-library FILE");
  if (options.full_replay && options.fast_forward) fail("give --full-replay or --fast-forward, not both");
  if (options.all_renders && options.fast_forward)
    fail("--all-renders needs all renders to run, and --fast-forward leaves some out");
  if (options.exact && (options.tolerance || options.min_patch))
    fail("--exact tolerates nothing, so --tolerance and --min-patch do not go with it");
  if (options.min_patch == 0) fail("--min-patch must be 1 or more");
  parse_variables("--good-env", options.good.variables);
  parse_variables("--bad-env", options.bad.variables);
}

int run_bisect(const BisectOptions& options) {
  check_bisect_options(options);
  const auto backend_of = [&](const SideOptions& side) {
    return side.backend.empty() ? options.backend : side.backend;
  };
  const auto options_of = [&](const SideOptions& side) {
    DebugOptions own = options.debug;
    own.driver = side.over(own.driver);
    return own;
  };
  const DebugOptions bad_options = options_of(options.bad);
  const DebugJob bad = bad_options.job(backend_of(options.bad));
  const DebugJob good = options_of(options.good).job(backend_of(options.good));
  BisectJob job{bad.task,   good.driver, bad.driver, options.from, strictness_for(options, bad), options.all_renders,
                bad.timeout};
  job.task.fast_forward =
      options.fast_forward || (!options.full_replay && !options.all_renders && bad.row && bad.row->fast_forward);
  const bool shows_progress = screen_of(stderr).columns > 0;
  if (shows_progress) job.on_progress = [](CallNumber call) { fmt::print(stderr, "\rEqual up to call {}", call); };
  make_folder(options.output);

  const Bisection found = bisect(job);
  if (shows_progress) fmt::print(stderr, "\r\x1b[K");
  const BisectReport report{job, found, options.output,
                            found.render ? serve_line_for(bad_options, bad, found.render->call) : ""};
  report.write_files();
  fmt::print("{}", options.json ? json_text(report.json()) + "\n" : report.text());
  return found.outcome == Bisection::Outcome::same ? kExitPassed : kExitFailed;
}

}  // namespace

Command bisect_command() {
  const auto options = std::make_shared<BisectOptions>();
  Command command{.name = "bisect",
                  .summary = "Name the first render whose output differs between a good driver and a bad one",
                  .examples = {"retrace bisect cases.yaml --case menu --good DirectGLES --bad DirectVulkan",
                               "retrace bisect game.trace --good-library old/libGL.so --bad-library new/libGL.so"},
                  .run = [options] { return run_bisect(*options); }};
  add_side_options(command, "good", options->good);
  add_side_options(command, "bad", options->bad);
  command.option("--backend", "BACKEND", options->backend,
                 "The backend of a side that names none (default: the case's first, or DirectGLES)");
  add_debug_options(command, options->debug);
  command.option("--from-call", "N", options->from, "Look at the renders from this call on");
  command.flag("--all-renders", options->all_renders, "Look also at the renders that cannot reach the picture");
  command.flag("--fast-forward", options->fast_forward, "Run only the calls that can reach the target's picture");
  command.flag("--full-replay", options->full_replay, "Run every call, also where the case asks for fast-forward");
  command.option("--tolerance", "N", options->tolerance, "As for `retrace diff` (default: the case's, or 24)");
  command.option("--min-patch", "N", options->min_patch, "As for `retrace diff` (default: the case's, or 16)");
  command.flag("--exact", options->exact, "Count every bit that differs, as for two builds of one driver");
  command.option("-o,--output", "DIR", options->output, "Where the pictures and shaders go (default: retrace-bisect)");
  command.flag("--json", options->json, "Print the finding as JSON");
  return command;
}

}  // namespace retrace
