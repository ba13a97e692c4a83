#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "driver/virtual_display.hpp"
#include "image/png.hpp"
#include "manifest/names.hpp"
#include "manifest/trace_formats.hpp"
#include "report/live_progress.hpp"
#include "report/step_progress.hpp"
#include "report/text.hpp"
#include "store/unpack.hpp"
#include "suite/add.hpp"
#include "suite/record.hpp"
#include "suite/table.hpp"

namespace retrace {
namespace {

struct AddRequest {
  AddOptions options;
  Recording recording;  ///< Its command may be a trace's name instead.
};

bool names_a_trace(const Strings& words) {
  const fs::path file = words.front();
  return words.size() == 1 &&
         (is_archive_name(file) || is_trace_name(file) || (!find_program(file) && fs::exists(file)));
}

std::string name_for(const fs::path& file, bool is_trace) {
  const fs::path name = is_trace ? file.stem() : file.filename();
  return name.extension() == ".tar" ? name.stem() : name;
}

/// The first of NAME.trace, NAME-2.trace and so on that is free: an earlier recording may be the only one.
fs::path file_for_recording(const AddOptions& options) {
  for (int number = 1;; ++number) {
    const std::string suffix = number == 1 ? "" : fmt::format("-{}", number);
    fs::path file = options.run.output / fmt::format("{}{}.trace", portable_name(options.name), suffix);
    if (!fs::exists(fs::symlink_status(file))) return file;
  }
}

/// Packing may take long, so the user can look at the pictures meanwhile.
void show_pictures(const std::vector<Result>& results, StepProgress& steps) {
  for (const Result& result : results) {
    for (const Result& target : split_by_target(result)) {
      if (!target.change) continue;
      const fs::path picture = target.folder / kActualFile;
      const bool is_blank = is_flat(read_png(picture), target.gate.crop);
      steps.say(printable(fmt::format(
          "The picture {} {}.\n", short_path(picture),
          is_blank ? "is one flat colour; `retrace frames` shows the other frames" : "becomes the golden")));
    }
  }
}

int add_trace(NewCase& new_case, const std::vector<Row>& rows, const AddOptions& options, StepProgress& steps) {
  std::vector<Result> results;
  steps.say("");
  {
    LiveProgress progress(rows, stdout);
    results = new_case.run(progress);
  }
  if (const std::optional<std::size_t> row = new_case.failed_writer()) {
    results[*row].commands.clear();  // They name a case that is not there.
    steps.say(fmt::format("\n{}\nNothing was added.\n", printable(describe(results[*row]))));
    return kExitFailed;
  }
  show_pictures(results, steps);
  new_case.commit();
  steps.say(fmt::format("{}\n{}", terminal_summary({.results = results}, screen_of(stdout)),
                        printable(table_of_changes(results))));
  if (!options.download_url.empty()) {
    steps.say(printable(fmt::format("Upload {} to {}, and keep it out of git.\n", short_path(new_case.archive()),
                                    options.download_url)));
  }
  steps.say(printable(
      fmt::format("Added {} to {}. Look at its golden before you commit it.\n", options.name, options.manifest)));
  return is_green(results) ? kExitPassed : kExitFailed;
}

int add_recording(NewCase& new_case, const AddOptions& options, Recording recording, StepProgress& steps) {
  TargetChoice targets = options.targets;
  const std::uint64_t frames_needed = targets.frames.empty() ? 0 : std::ranges::max(targets.frames) + 1;
  if (recording.frames && *recording.frames < std::max<std::uint64_t>(frames_needed, 1)) {
    fail("--frames must be at least {}, as frames count from 0", std::max<std::uint64_t>(frames_needed, 1));
  }
  if (frames_needed > 0 && !recording.frames && !recording.seconds && !has_display()) recording.frames = frames_needed;

  // Two recordings of one name would pick one file.
  make_folder(options.run.output / portable_name(options.name));
  const FileLock turn(options.run.output / portable_name(options.name));
  const fs::path trace = file_for_recording(options);
  steps.say(printable(fmt::format("Recording {} into {}\n", shell_line(recording.command), trace)));
  recording.on_progress = [&](double share) {
    steps.show(recording.frames ? "Waiting for its frames" : "Letting it run", share);
  };
  const Recorded recorded = record_trace(recording, trace);
  const bool has_failed = recorded.status && !recorded.status->succeeded();
  steps.say(fmt::format("Recorded {} before the program {}.\n", count_of(recorded.frames, "frame"),
                        has_failed             ? recorded.status->describe()
                        : recorded.was_stopped ? "was stopped"
                                               : "ended"));
  if (targets.empty()) targets.frames = {recorded.frames - 1};

  // A recording may be hard to make again, so it stays unless all of it is safe in the archive.
  const std::string stays = printable(fmt::format("The whole recording stays in {}.\n", trace));
  try {
    const int status =
        add_trace(new_case, new_case.prepare(source_for_file(trace), targets, recording.command), options, steps);
    if (new_case.failed_writer() || new_case.is_trimmed()) {
      steps.say(stays);
    } else {
      fs::remove(trace);
    }
    return status;
  } catch (const Error&) {
    steps.say(stays);
    throw;
  }
}

int add_case(AddOptions& options, const Recording& recording) {
  const bool is_trace = names_a_trace(recording.command);
  if (is_trace && recording.frames) fail("--frames stops a recording; to choose a frame of a trace, give --frame");
  if (options.name.empty()) options.name = name_for(recording.command.front(), is_trace);
  StepProgress steps(stdout);
  NewCase new_case(options, {.on_step = [&](const std::string& step, double share) { steps.show(step, share); },
                             .on_remark = [&](const std::string& text) { steps.say(printable(text) + "\n"); }});
  if (!is_trace) return add_recording(new_case, options, recording, steps);
  return add_trace(new_case, new_case.prepare(source_for_file(recording.command.front()), options.targets, {}), options,
                   steps);
}

}  // namespace

Command add_command() {
  const auto request = std::make_shared<AddRequest>();
  auto& [options, recording] = *request;
  Command command{.name = "add",
                  .summary = "Make a case of a trace, or of a program that is recorded now",
                  .examples = {"retrace add cases.yaml game.trace --frame 120 --frame 900",
                               "retrace add cases.yaml --name shadow --frame 30 -- glmark2-es2 -b shadow"},
                  .run = [request] { return add_case(request->options, request->recording); }};
  command.positional("MANIFEST", options.manifest, "The manifest; it is started if there is none").required();
  command.positional("TRACE_OR_COMMAND", recording.command, "A trace or an archive; or, after --, a command to record")
      .required();
  command.option("--name", "NAME", options.name, "The case's name (default: the trace's or the program's)");
  command.option("--frame", "N", options.targets.frames,
                 "A frame to test, counted from 0; may be repeated (default: the last, before any stop of ours)");
  command.option("--call", "N", options.targets.calls, "A call to test; may be repeated");
  command.flag("--no-trim", options.keep_whole, "Keep the whole trace, and not only what its pictures need");
  command.flag("--keep-history", options.keep_history, "As for `retrace trim`");
  command.option("--download-url", "URL", options.download_url,
                 "Write this download_url and the archive's sha256, for a trace that stays out of git");
  command.option("--backend", "BACKEND", options.backends, "Run the case on this backend only; may be repeated");
  command.option("--label", "LABEL", options.labels, "A label for the case; may be repeated");
  command.option("--frames", "N", recording.frames, "Stop the recorded program after N frames");
  command.option("--seconds", "S", recording.seconds,
                 "Stop the recorded program after S seconds (default: 5 without a display, else when it ends)");
  command.option("--api", "API", recording.api, "What the program uses (default: found by trying)")
      .one_of({"egl", "gl"});
  command.option("--output", "DIR", options.run.output, "Where the first run's results go (default: retrace-results)");
  add_driver_options(command, options.run.load.driver);
  return command;
}

}  // namespace retrace
