#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "manifest/duration_hints.hpp"
#include "suite/result.hpp"

namespace retrace {
namespace {

struct HintsArguments {
  std::vector<fs::path> outputs;
  fs::path file = kDurationHintsName;
  std::string platform = kLinuxHints;
};

int run_hints(const HintsArguments& arguments) {
  DurationHints::Table measured;
  for (const fs::path& output : arguments.outputs) {
    const std::vector<Result> results = read_results(output);
    if (results.empty()) fail_at({.file = output}, "holds no result.json");
    for (const Result& result : results) {
      // A replay that broke off says nothing of how long a whole one takes.
      if (!result.ssim && result.actual_checksum.empty() && !counts_as_passed(result.status)) continue;
      double& seconds = measured[{result.case_name, result.backend, result.lane}];
      seconds = std::max(seconds, result.attempts.empty() ? result.seconds : result.attempts.front().seconds);
    }
  }
  if (measured.empty()) fail("no row of these results was replayed to its end, so there is no duration to keep");
  update_duration_hints(arguments.file, arguments.platform, measured);
  fmt::print("Wrote {} {} to {}\n", measured.size(), measured.size() == 1 ? "duration" : "durations", arguments.file);
  return kExitPassed;
}

}  // namespace

Command hints_command() {
  const auto arguments = std::make_shared<HintsArguments>();
  Command command{.name = "hints",
                  .summary = "Turn results into the duration hints that pack shards and start long cases first",
                  .examples = {"retrace hints retrace-results -o fixtures/trace_duration_hints.json",
                               "retrace hints shard-1 shard-2 shard-3"},
                  .run = [arguments] { return run_hints(*arguments); }};
  command.positional("OUTPUT", arguments->outputs, "Output folders of runs or of their shards").required();
  command.option("-o,--output", "FILE", arguments->file,
                 "The hints file, whose other hints stay (default: trace_duration_hints.json)");
  command.option("--platform", "NAME", arguments->platform, "The file's section to write (default: linux)");
  return command;
}

}  // namespace retrace
