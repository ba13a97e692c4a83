#include "cli/commands.hpp"
#include "cli/driver_options.hpp"
#include "driver/frame_calls.hpp"
#include "manifest/trace_formats.hpp"
#include "report/step_progress.hpp"
#include "report/text.hpp"
#include "store/store.hpp"
#include "trim/trim.hpp"

namespace retrace {
namespace {

struct TrimOptions {
  fs::path trace;
  TrimJob job;
  TargetChoice targets;
  Strings backends;
  DriverOptions driver;
  double timeout = 900;
  bool explain = false;
};

int run_trim_command(TrimOptions& options) {
  TrimJob& job = options.job;
  if (options.timeout <= 0) fail("--timeout must be more than 0");
  std::error_code ignored;
  if (fs::equivalent(options.trace, job.output, ignored)) fail_at({job.output}, "-o would replace the recording");
  if (is_archive_name(job.output))
    fail_at({job.output}, "-o takes a .trace file; `retrace add` packs one into an archive");
  const StoredTrace trace = store_named_file(options.trace);
  job.trace = trace.path;
  job.targets = options.targets.calls_in(trace.path, options.trace);
  job.timeout = Seconds(options.timeout);
  if (options.backends.empty()) options.backends = {format_support(trace.path, "").backends.front()};
  for (const std::string& backend : options.backends) job.drivers.push_back(options.driver.driver(backend));

  Trimmed trimmed;
  {
    StepProgress progress(stderr);
    bool has_run = false;
    job.on_progress = [&](const std::string& step, double share) {
      has_run = true;
      progress.show(step, share);
    };
    try {
      trimmed = trim_trace(job);
    } catch (const Error& error) {
      if (!has_run) throw;
      progress.say(fmt::format("retrace: {}\nNothing was written.\n", printable(error.what())));
      return kExitFailed;
    }
  }
  for (const std::string& line : options.explain ? trimmed.explanation : Strings()) fmt::print("{}\n", printable(line));
  for (const std::string& line : summary_of(trimmed)) fmt::print("{}\n", printable(line));
  for (const auto& [recorded, now] : trimmed.targets)
    fmt::print("{}: call {} of the recording is now call {}\n", job.output, recorded, now);
  return kExitPassed;
}

}  // namespace

Command trim_command() {
  const auto options = std::make_shared<TrimOptions>();
  Command command{.name = "trim",
                  .summary = "Write a trace that holds only what some pictures need, and prove it",
                  .examples = {"retrace trim game.trace -o small.trace",
                               "retrace trim game.trace --frame 120 --frame 300 --explain -o small.trace"},
                  .run = [=] { return run_trim_command(*options); }};
  command.positional("TRACE", options->trace, "An apitrace file, or an archive that holds one").required();
  command.option("-o,--output", "OUT.trace", options->job.output, "Where the trimmed trace goes").required();
  command.option("--call", "N", options->targets.calls,
                 "A call whose picture is kept; may be repeated (default: the last frame)");
  command.option("--frame", "N", options->targets.frames, "The same for the end of a frame, counted from 0");
  command.option("--backend", "BACKEND", options->backends,
                 "A backend to prove it on; may be repeated (default: DirectGLES)");
  add_driver_options(command, options->driver);
  command.flag("--keep-history", options->job.keep_history,
               "Put no upload in the place of the renders of earlier frames");
  command.flag("--explain", options->explain, "Say what keeps earlier frames alive");
  command.option("--timeout", "SECONDS", options->timeout, "The time limit of each replay (default: 900)");
  return command;
}

}  // namespace retrace
