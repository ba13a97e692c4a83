#include <memory>

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/driver_options.hpp"
#include "driver/frame_calls.hpp"
#include "driver/profile.hpp"
#include "driver/replayer.hpp"
#include "report/text.hpp"
#include "store/store.hpp"

namespace retrace {
namespace {

constexpr int kRunsToCompare = 5;

struct ProfileOptions {
  fs::path trace;
  std::optional<CallNumber> call;
  std::optional<std::uint64_t> frame;
  Strings backends;
  DriverOptions driver;
  std::optional<int> runs;
  std::optional<int> warm_ups;
  std::optional<std::size_t> last;
  double timeout = 900;
  bool finish = false;
  bool json = false;
};

ProfileJob profile_job_for(const ProfileOptions& options) {
  if (options.backends.size() > 2) fail("--backend: give one, or two to compare");
  const bool compares = options.backends.size() == 2;
  ProfileJob job{.replay = {.task = {.finish_frames = options.finish}, .timeout = Seconds(options.timeout)},
                 .runs = options.runs.value_or(compares ? kRunsToCompare : 1),
                 .warm_ups = options.warm_ups.value_or(compares ? 1 : 0),
                 .last_frames = options.last.value_or(0)};
  if (job.runs < (compares ? 2 : 1)) fail("--runs must be at least {}", compares ? "2 for a confidence interval" : "1");
  if (options.last == 0U) fail("--last must be at least 1");
  if (options.timeout <= 0) fail("--timeout must be more than 0");
  for (const std::string& backend : options.backends.empty() ? Strings{"DirectGLES"} : options.backends) {
    job.drivers.push_back(options.driver.driver(backend));
  }
  return job;
}

void print_profile(const FrameProfile& profile) {
  const auto print_row = [&](const std::string& title, const auto& cell) {
    fmt::print("{:>8}", title);
    for (const DriverProfile& driver : profile.drivers) fmt::print("  {:>16}", cell(driver));
    fmt::print("\n");
  };
  const auto milliseconds = [](double seconds) { return fmt::format("{:.3f}", seconds * 1000); };
  const DriverProfile& first = profile.drivers.front();

  print_row("frame", [](const DriverProfile& driver) { return driver.backend + " ms"; });
  for (std::size_t frame = 0; frame < first.frames.size(); ++frame) {
    print_row(std::to_string(frame), [&](const DriverProfile& driver) { return milliseconds(driver.frames[frame]); });
  }
  fmt::print("\nOver the last {} of {}, {} a finish per frame:\n", count_of(profile.summarized_frames, "frame"),
             count_of(first.runs.size(), "run"), profile.finish ? "with" : "without");
  print_row("mean", [&](const DriverProfile& driver) { return milliseconds(driver.summary.mean); });
  print_row("median", [&](const DriverProfile& driver) { return milliseconds(driver.summary.median); });
  print_row("p95", [&](const DriverProfile& driver) { return milliseconds(driver.summary.p95); });
  fmt::print("\n");
  for (const DriverProfile& driver : profile.drivers) {
    fmt::print("{}: {}, {}\n", driver.backend, printable(driver.facts.renderer), driver.facts.api);
  }
  if (const auto& ratio = profile.ratio) {
    fmt::print("{} takes {:.3f} times as long as {} (95% confidence: {:.3f} to {:.3f}){}\n",
               profile.drivers.back().backend, ratio->value, first.backend, ratio->low, ratio->high,
               ratio->low <= 1 && ratio->high >= 1 ? ", which shows no difference" : "");
  }
}

int run_profile_command(const ProfileOptions& options) {
  ProfileJob job = profile_job_for(options);
  const StoredTrace trace = store_named_file(options.trace);
  job.replay.task.trace = trace.path;
  job.replay.task.spec.target_call = chosen_call(options.call, options.frame, trace.path, options.trace);
  const Replayers replayers = Replayers::built_in();
  replayers.find(trace.path);
  FrameProfile measured;
  try {
    measured = profile(job, replayers);
  } catch (const Error& error) {
    fmt::print(stderr, "retrace: {}\n", printable(error.what()));
    return kExitFailed;
  }
  if (options.json) {
    fmt::print("{}\n", json_text(profile_json(measured)));
  } else {
    print_profile(measured);
  }
  return kExitPassed;
}

}  // namespace

Command profile_command() {
  const auto options = std::make_shared<ProfileOptions>();
  Command command{.name = "profile",
                  .summary = "Measure a driver's frame times, or compare those of two backends",
                  .examples = {"retrace profile game.trace --last 100 --finish",
                               "retrace profile game.trace --backend DirectGLES --backend DirectVulkan --runs 10"},
                  .run = [options] { return run_profile_command(*options); }};
  command.positional("TRACE", options->trace, "A trace, or an archive that holds one").required();
  command.option("--call", "N", options->call, "Stop at this call (default: the last frame)");
  command.option("--frame", "N", options->frame, "Stop at the end of this frame, counted from 0");
  command.option("--backend", "BACKEND", options->backends, "The backend (default: DirectGLES); give two to compare");
  add_driver_options(command, options->driver);
  command.option("--last", "N", options->last, "Take mean, median and p95 over the last N frames (default: all)");
  command.flag("--finish", options->finish, "Wait for the driver at the end of each frame");
  command.option("--runs", "N", options->runs, "Replays for each backend (default: 1, or 5 to compare)");
  command.option("--warm-ups", "N", options->warm_ups,
                 "Replays that come first and do not count (default: 0, or 1 to compare)");
  command.option("--timeout", "SECONDS", options->timeout, "The time limit of each replay (default: 900)");
  command.flag("--json", options->json, "Print JSON in place of the table");
  return command;
}

}  // namespace retrace
