#include "suite/record.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <limits>

#include "driver/virtual_display.hpp"
#include "model/frames.hpp"
#include "trace/reader.hpp"

namespace retrace {
namespace {

constexpr double kUnattendedSeconds = 5;
constexpr int kFlushMilliseconds = 30'000;

/// By the names in the program's file, which a launcher script does not have.
Strings likely_apis(const fs::path& program) {
  const std::string bytes = read_file(program);
  if (contains(bytes, "libEGL") || contains(bytes, "eglMakeCurrent")) return {"egl", "gl"};
  return {"gl", "egl"};
}

/// apitrace writes what it has buffered when the program gets SIGTERM, and loses it to SIGKILL. The program is
/// apitrace's child or a later descendant, so the whole group is asked, and a pipe that all hold tells when they are
/// gone.
std::string run_until(Launch launch, Seconds limit) {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) fail_with_errno({}, "start apitrace");
  const Descriptor watched(ends[0]);
  Descriptor held(ends[1]);
  launch.descriptors = {held.get()};
  Process apitrace(launch);
  held = {};
  const pid_t group = ::getpgid(apitrace.id());
  const std::optional<ExitStatus> status = apitrace.wait(limit);
  if (group > 1) ::kill(-group, SIGTERM);
  pollfd all_gone{.fd = watched.get()};
  ::poll(&all_gone, 1, kFlushMilliseconds);
  return status ? status->describe() : fmt::format("was stopped after {} s", limit.count());
}

/// The wrong wrapper may record GL calls all the same, but never the context that they need.
bool holds_a_frame(const fs::path& trace) {
  if (!fs::exists(trace)) return false;
  try {
    TraceReader reader(trace);
    bool has_context = false;
    while (const Call* call = reader.next()) {
      has_context = has_context || matches_glob(call->name(), "*Make*Current*");
      if (has_context && frame_end_of(call->name()) != FrameEnd::none) return true;
    }
  } catch (const Error&) {
    // A program that ended before its first chunk was written.
  }
  return false;
}

std::string end_of_output(const fs::path& log) {
  constexpr std::size_t kShown = 2000;
  const std::string output = read_file(log);
  return valid_utf8(trim(std::string_view(output).substr(output.size() - std::min(output.size(), kShown))));
}

}  // namespace

void record_trace(const Recording& recording, const fs::path& trace) {
  if (!find_program("apitrace")) fail("apitrace is needed to record a program: install the package apitrace");
  const std::optional<fs::path> program = find_program(recording.command.at(0));
  if (!program) fail("{} is neither a trace nor a program", recording.command[0]);

  std::optional<VirtualDisplay> display;
  if (!has_display()) display.emplace();
  const Seconds limit(recording.seconds.value_or(display ? kUnattendedSeconds : std::numeric_limits<double>::max()));
  const TemporaryFolder scratch;
  make_folder(trace.parent_path());

  Strings failures;
  for (const std::string& api : recording.api.empty() ? likely_apis(*program) : Strings{recording.api}) {
    Launch launch{.command = {"apitrace", "trace", "--api", api, "--output", fs::absolute(trace), "--"},
                  .environment = display ? display->environment() : Environment(),
                  .log = scratch / api};
    launch.command.insert(launch.command.end(), recording.command.begin(), recording.command.end());
    fs::remove(trace);
    const std::string ending = run_until(launch, limit);
    if (holds_a_frame(trace)) return;
    failures.push_back(fmt::format("With --api {} it {}:\n{}", api, ending, end_of_output(launch.log)));
  }
  fs::remove(trace);
  fail("no frame of {} was recorded.\n{}", shell_line(recording.command), join(failures, "\n"));
}

}  // namespace retrace
