#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "image/png.hpp"
#include "manifest/names.hpp"
#include "manifest/trace_formats.hpp"
#include "report/live_progress.hpp"
#include "report/text.hpp"
#include "store/unpack.hpp"
#include "suite/add.hpp"
#include "suite/record.hpp"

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

int add_trace(NewCase& new_case, const AddOptions& options, const fs::path& trace) {
  std::vector<Result> results;
  {
    LiveProgress progress(new_case.prepare(source_for_file(trace)), stdout);
    results = new_case.run(progress);
  }
  if (!new_case.has_its_goldens()) {
    Result& failure = *std::ranges::find_if_not(results, counts_as_passed, &Result::status);
    failure.commands.clear();  // They name a case that is not there.
    fmt::print("\n{}\nNothing was added.\n", printable(describe(failure)));
    return kExitFailed;
  }
  new_case.commit();
  fmt::print("{}\n{}", terminal_summary({.results = results}, screen_of(stdout)), printable(table_of_changes(results)));
  for (const Result& result : results) {
    if (!result.change || !is_flat(read_png(result.change->file), result.gate.crop)) continue;
    fmt::print("{} is one flat colour; another --frame or --call may show more.\n", result.change->file);
  }
  fmt::print("Added {} to {}. Look at its golden before you commit it.\n", options.name, options.manifest);
  return is_green(results) ? kExitPassed : kExitFailed;
}

int add_case(AddOptions& options, const Recording& recording) {
  const bool is_trace = names_a_trace(recording.command);
  if (options.name.empty()) options.name = name_for(recording.command.front(), is_trace);
  NewCase new_case(options);
  if (is_trace) return add_trace(new_case, options, recording.command.front());

  // Two recordings of one name would write one file.
  make_folder(options.run.output / portable_name(options.name));
  const FileLock turn(options.run.output / portable_name(options.name));
  // A recording may be hard to make again, so it stays until it is safe in its archive.
  const fs::path trace = options.run.output / (portable_name(options.name) + ".trace");
  fmt::print("Recording {} into {}\n", shell_line(recording.command), trace);
  std::fflush(stdout);
  record_trace(recording, trace);
  const int status = add_trace(new_case, options, trace);
  if (new_case.has_its_goldens()) fs::remove(trace);
  return status;
}

}  // namespace

Command add_command() {
  const auto request = std::make_shared<AddRequest>();
  auto& [options, recording] = *request;
  Command command{.name = "add",
                  .summary = "Make a case of a trace, or of a program that is recorded now",
                  .examples = {"retrace add cases.yaml game.trace --frame 120",
                               "retrace add cases.yaml --name shadow --frame 30 -- glmark2-es2 -b shadow"},
                  .run = [request] { return add_case(request->options, request->recording); }};
  command.positional("MANIFEST", options.manifest, "The manifest; it is started if there is none").required();
  command.positional("TRACE_OR_COMMAND", recording.command, "A trace or an archive; or, after --, a command to record")
      .required();
  command.option("--name", "NAME", options.name, "The case's name (default: the trace's or the program's)");
  command.option("--frame", "N", options.frame, "The frame to test, counted from 0 (default: the last)");
  command.option("--call", "N", options.call, "The call to test");
  command.option("--backend", "BACKEND", options.backends, "Run the case on this backend only; may be repeated");
  command.option("--label", "LABEL", options.labels, "A label for the case; may be repeated");
  command.option("--seconds", "S", recording.seconds,
                 "Stop the recorded program after S seconds (default: 5 without a display, else when it ends)");
  command.option("--api", "API", recording.api, "What the program uses (default: found by trying)")
      .one_of({"egl", "gl"});
  command.option("--output", "DIR", options.run.output, "Where the first run's results go (default: retrace-results)");
  add_driver_options(command, options.run.load.driver);
  return command;
}

}  // namespace retrace
