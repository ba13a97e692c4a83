#include "suite/record.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "driver/deadline.hpp"
#include "driver/virtual_display.hpp"
#include "model/outline.hpp"
#include "suite/traced_program.hpp"
#include "trace/writer.hpp"

namespace retrace {
namespace {

constexpr double kUnattendedSeconds = 5;
/// How long a program on a private display may go without a frame, where frames are waited for.
constexpr Seconds kPatience{60};
constexpr Seconds kForever{std::numeric_limits<double>::max()};

/// By the names in the program's file, which a launcher script does not have.
Strings likely_apis(const fs::path& program) {
  const std::string bytes = read_file(program);
  if (contains(bytes, "libEGL") || contains(bytes, "eglMakeCurrent")) return {"egl", "gl"};
  return {"gl", "egl"};
}

struct RecordingAttempt {
  double seconds = 0;
  Recorded recorded;
  bool has_context = false;
};

/// False if the program and all that it started are gone first, or time is up.
bool wait_for_frames(TracedProgram& program, const fs::path& trace, const Recording& recording, const Deadline& limit,
                     Seconds patience) {
  constexpr Seconds kLeastPause{0.1};
  const std::uint64_t wanted = recording.frames.value();
  std::uint64_t frames = 0;
  Deadline next_frame(patience);
  for (Seconds pause = kLeastPause;
       !program.is_all_gone(std::min(pause, limit.left())) && !limit.passed() && !next_frame.passed();) {
    recording.on_progress(std::min(1.0, static_cast<double>(frames) / static_cast<double>(wanted)));
    if (!program.catch_up(Seconds(1))) continue;
    const Deadline reading(kForever);
    const TraceSoFar found = read_so_far(trace);
    pause =
        std::max(kLeastPause, 3 * reading.elapsed());  // Each count starts over, and must leave the program its time.
    // Until its first swap, a game that flushes while it loads looks like a single-buffered program.
    if (found.frames >= wanted && (found.has_swaps || limit.elapsed().count() >= kUnattendedSeconds)) return true;
    if (std::exchange(frames, found.frames) != found.frames) next_frame = Deadline(patience);
  }
  return false;
}

RecordingAttempt try_recording(const Recording& recording, const Launch& launch, const std::string& api,
                               const fs::path& trace, bool is_attended) {
  TracedProgram program(launch, api, trace);
  const bool has_no_end = !is_attended && !recording.frames;
  const Deadline limit(Seconds(recording.seconds.value_or(has_no_end ? kUnattendedSeconds : kForever.count())));
  bool has_its_frames = false;
  if (recording.frames) {
    has_its_frames = wait_for_frames(program, trace, recording, limit, is_attended ? kForever : kPatience);
  } else {
    while (!limit.passed() && !program.wait(std::min(limit.left(), Seconds(0.1)))) {
      program.catch_up(kForever);
      if (limit.limit() < kForever) recording.on_progress(std::min(1.0, limit.elapsed() / limit.limit()));
    }
  }

  RecordingAttempt made{.seconds = limit.elapsed().count()};
  // What a program draws once it is asked to end, such as "Shutting down", is not what the user came for.
  made.recorded.was_stopped = !program.is_all_gone(Seconds(0.1));
  made.recorded.status = program.wait(Seconds(made.recorded.was_stopped ? 0 : 10));
  if (made.recorded.was_stopped && !has_its_frames) program.flush_before_stop();
  TraceSoFar found = read_so_far(trace);
  program.stop();
  if (found.frames == 0) found = read_so_far(trace);
  made.recorded.frames = found.frames;
  made.has_context = found.has_context;
  return made;
}

/// The program runs on for a moment after the frame that was waited for.
void cut_after_frames(const fs::path& trace, std::uint64_t frames) {
  const std::vector<CallNumber> ends = outline_whole(trace, {}, {}).frame_ends;
  if (ends.size() < frames) return;
  TraceReader reader(trace);
  TraceWriter writer(trace, reader);
  while (const Call* call = reader.next()) {
    writer.write(*call);
    if (call->number == ends[frames - 1]) break;
  }
  writer.commit();
}

/// The end of what the program printed, without apitrace's chatter and the backtrace that it gives for each signal.
std::string last_words(const fs::path& log, std::size_t start) {
  constexpr std::size_t kMostLines = 6;
  constexpr std::size_t kMostCharacters = 200;
  Strings lines;
  bool in_backtrace = false;
  for (const std::string& line : split(read_file(log).substr(start), '\n')) {
    in_backtrace = in_backtrace || contains(line, "apitrace: warning: caught signal");
    const bool is_frame =
        line == "?" || line.starts_with('/') || contains(line, "+0x") || matches_glob(line, "*: *:[0-9]*");
    const bool is_chatter = line.starts_with("apitrace: ") && !line.starts_with("apitrace: error");
    if (trim(line).empty() || is_chatter || (in_backtrace && is_frame)) continue;
    if (lines.size() == kMostLines) lines.erase(lines.begin());
    lines.push_back("\n    " + valid_utf8(line.substr(0, kMostCharacters)));
  }
  return lines.empty() ? "" : ", and said last:" + join(lines, "");
}

std::string advice_on(const RecordingAttempt& failed, const Recording& recording, bool is_attended) {
  const std::string alone = (is_attended ? "" : "xvfb-run ") + shell_line(recording.command);
  if (failed.recorded.status && (failed.has_context || !failed.recorded.status->succeeded())) {
    return fmt::format("Try whether `{}` draws without retrace; it may need other arguments, or files.", alone);
  }
  if (failed.has_context) return "Try a larger --seconds, or --frames, which waits while a program loads.";
  return fmt::format(
      "It made no OpenGL context that apitrace saw. Try {}{}the program itself in place of a launcher, a Flatpak or "
      "a Snap, and its option for OpenGL if it prefers Vulkan.",
      recording.api.empty() ? "" : "without --api, ", failed.recorded.status ? "" : "a larger --seconds, ");
}

}  // namespace

Recorded record_trace(const Recording& recording, const fs::path& trace) {
  if (!find_program("apitrace")) fail("apitrace is needed to record a program: install the package apitrace");
  const std::optional<fs::path> program = find_program(recording.command.at(0));
  if (!program) fail("{} is neither a trace nor a program", recording.command[0]);

  std::optional<VirtualDisplay> display;
  if (!has_display()) display.emplace();
  const Launch launch{.command = recording.command,
                      .environment = display ? display->environment() : Environment(),
                      .log = fs::path(trace).replace_extension(".log")};
  write_file(launch.log, "");

  std::optional<RecordingAttempt> furthest;
  std::string account;
  for (const std::string& api : recording.api.empty() ? likely_apis(*program) : Strings{recording.api}) {
    const std::size_t log_start = fs::file_size(launch.log);
    const RecordingAttempt made = try_recording(recording, launch, api, trace, !display);
    if (Recorded recorded = made.recorded; recorded.frames > 0) {
      if (recording.frames && recorded.frames >= *recording.frames)
        cut_after_frames(trace, recorded.frames = *recording.frames);
      return recorded;
    }
    fs::remove(trace);
    if (furthest && !made.has_context) continue;
    furthest = made;
    account = (made.recorded.status ? made.recorded.status->describe()
                                    : fmt::format("was stopped after {:.0f} s", made.seconds)) +
              last_words(launch.log, log_start);
    if (made.has_context) break;  // This was the right wrapper.
  }
  fail("no frame of {} was recorded. It {}\n{}\nAll that it printed is in {}.", shell_line(recording.command), account,
       advice_on(furthest.value(), recording, !display), launch.log);
}

}  // namespace retrace
