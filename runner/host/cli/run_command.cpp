#include <algorithm>
#include <memory>
#include <set>

#include "cli/commands.hpp"
#include "cli/run_options.hpp"
#include "cli/shared_options.hpp"
#include "compat/manifests.hpp"
#include "compat/mobilegl/matrix.hpp"
#include "report/live_progress.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

struct RunRequest {
  fs::path manifest;
  Selection selection;
  std::optional<std::string> matrix_row;
  int jobs = 1;
  bool git_bisect = false;
  RunArguments arguments;
};

LoadOptions load_options_for(const RunRequest& request, const RunOptions& options) {
  LoadOptions load = options.load;
  if (!request.matrix_row) return load;
  if (options.update) fail("--matrix-row runs one backend, and an update of goldens needs them all");
  load.matrix_row = parse_matrix_row(*request.matrix_row);
  // A row of the verify matrices does not say that it is one.
  const Strings& lanes = request.selection.lanes;
  if (lanes.size() > 1) fail("--matrix-row runs in one lane");
  if (load.matrix_row->lane.empty() && !lanes.empty()) load.matrix_row->lane = lanes.front();
  return load;
}

/// A commit is bad only if a driver that had started did wrong. One such row is enough, whatever became of the others.
int status_for_git_bisect(const std::vector<Result>& results) {
  if (is_green(results)) return kExitPassed;
  const auto is_verdict = [](const Result& result) {
    const bool is_lost = result.status == Status::crash || result.status == Status::timeout;
    return result.status == Status::fail || result.status == Status::unexpected_pass ||
           (is_lost && !result.driver.renderer.empty());
  };
  if (std::ranges::any_of(results, is_verdict)) return kExitFailed;
  fmt::print("There is no verdict on the driver, so git bisect is told to skip this commit.\n");
  return kExitNoVerdict;
}

void print_lost_remotes(const std::vector<Result>& results) {
  std::set<std::string> causes;
  for (const Result& result : results) causes.insert(result.lost_remotes.begin(), result.lost_remotes.end());
  for (const std::string& cause : causes) fmt::print("Rows went to other devices from {}\n", printable(cause));
}

int run_manifest(const RunRequest& request) {
  if (request.jobs < 1) fail("-j: at least one row must run at a time");
  RunOptions options = request.arguments.resolve();
  if (request.git_bisect && options.update) fail("--git-bisect judges a commit, so it cannot update goldens");
  options.shard = request.selection.shard.value_or(Shard());
  Suite suite(load_rows(request.manifest, load_options_for(request, options)), options);
  const std::vector<Row> rows = select_rows(suite.rows(), request.selection);
  make_folder(options.output);
  Selection whole = request.selection;
  whole.shard.reset();
  suite.start(rows,
              fmt::format("{} {} {} {} {}", shell_line(whole.cases), shell_line(whole.backends),
                          shell_line(whole.lanes), shell_line(whole.labels), request.matrix_row.value_or("")),
              request.selection.shard ? select_rows(suite.rows(), whole) : std::vector<Row>());
  if (options.update) fmt::print("This run rewrites goldens, as --update-goldens or RETRACE_UPDATE_GOLDENS asks.\n");

  std::vector<Result> results;
  {
    LiveProgress progress(rows, stdout);
    results = suite.run_rows(rows, request.jobs, progress);
  }
  print_lost_remotes(results);
  fmt::print("{}", terminal_summary({.results = results}, screen_of(stdout)));
  if (options.update) fmt::print("\n{}", table_of_changes(results));
  if (request.git_bisect) return status_for_git_bisect(results);
  return is_green(results) ? kExitPassed : kExitFailed;
}

}  // namespace

Command run_command() {
  const auto request = std::make_shared<RunRequest>();
  Command command{
      .name = "run",
      .summary = "Replay a manifest's cases and hold the pictures against their goldens",
      .examples = {"retrace run cases.yaml -j 4", "retrace run cases.yaml --case 'menu*' --backend DirectVulkan",
                   "retrace run cases.yaml --shard 2/8 --retries 1", "retrace run cases.yaml --update-goldens",
                   "retrace run traces.yml --device-name gl-vmware-llvmpipe"},
      .run = [request] { return run_manifest(*request); }};
  command.positional("MANIFEST", request->manifest, "A manifest of retrace or MobileGL, or piglit's traces.yml")
      .required();
  add_selection_options(command, request->selection);
  command.option("--matrix-row", "JSON", request->matrix_row,
                 "Only a row of a matrix from `retrace cases`; add --lane verify for one of a verify matrix");
  command.option("-j,--jobs", "N", request->jobs,
                 "How many rows run here at a time (default: 1); each remote takes one");
  command.flag("--git-bisect", request->git_bisect, "For `git bisect run`: exit with 125 where there is no verdict")
      .status_if_unusable = kExitNoVerdict;
  request->arguments.add_to(command);
  return command;
}

}  // namespace retrace
