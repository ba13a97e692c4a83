#include <algorithm>
#include <map>
#include <memory>

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/driver_options.hpp"
#include "driver/frame_calls.hpp"
#include "driver/replay.hpp"
#include "image/contact_sheet.hpp"
#include "image/png.hpp"
#include "report/step_progress.hpp"
#include "report/text.hpp"
#include "store/store.hpp"
#include "suite/table.hpp"

namespace retrace {
namespace {

constexpr int kThumbnailSide = 256;
constexpr std::size_t kMostThumbnails = 600;

struct FramesOptions {
  fs::path trace;
  fs::path sheet;
  std::size_t from = 0;
  std::optional<std::size_t> to;
  std::size_t pictures = 48;
  std::string backend = kDirectGles;
  DriverOptions driver;
  double timeout = 900;
  bool no_sheet = false;
  bool full_replay = false;
  bool json = false;
};

/// Up to `count` of the numbers from `first` to `last`, evenly spread, with the last among them.
std::vector<std::size_t> spread(std::size_t first, std::size_t last, std::size_t count) {
  count = std::min(count, last - first + 1);
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i + 1 < count; ++i) numbers.push_back(first + (last - first) * i / (count - 1));
  numbers.push_back(last);
  return numbers;
}

fs::path sheet_file(const FramesOptions& options, const fs::path& trace) {
  fs::path file = options.sheet.empty() ? trace.stem().concat(".frames.png") : options.sheet;
  std::error_code ignored;
  if (fs::equivalent(options.trace, file, ignored)) fail_at({file}, "-o would replace the trace");
  return file;
}

void print_frames(const std::vector<FrameSummary>& frames, std::size_t first, std::size_t last, bool as_json) {
  std::vector<Strings> lines = {{"frame", "first call", "last call", "calls", "draws"}};
  Json list = Json::array();
  for (std::size_t i = first; i <= last; ++i) {
    const auto& [first_call, last_call, calls, draws] = frames[i];
    if (as_json) {
      list.push_back(
          {{"frame", i}, {"first_call", first_call}, {"last_call", last_call}, {"calls", calls}, {"draws", draws}});
    } else {
      lines.push_back(split(fmt::format("{} {} {} {} {}", i, first_call, last_call, calls, draws), ' '));
    }
  }
  fmt::print("{}", as_json ? json_text({{"format_version", 1}, {"frames", list}}) + "\n" : aligned_table(lines));
  std::fflush(stdout);
}

/// The sheet shows the frames that the driver got through.
int write_sheet(ReplayJob job, const std::map<CallNumber, std::size_t>& frame_of_call, const fs::path& file) {
  StepProgress progress(stderr);
  for (const auto& [call, frame] : frame_of_call) job.task.calls.push_back(call);
  job.reduce_picture = [](const Image& picture) { return thumbnail(picture, kThumbnailSide); };
  job.on_progress = [&](CallNumber, double share) { progress.show("Drawing the sheet", share); };
  Replay drawn = replay(job);

  std::vector<Captioned> pictures;
  for (const auto& [call, frame] : frame_of_call) {
    const auto picture = drawn.pictures.find(call);
    if (picture == drawn.pictures.end()) continue;
    pictures.push_back({std::move(picture->second), fmt::format("frame {}, call {}", frame, call)});
  }
  if (!pictures.empty()) {
    write_png(file, contact_sheet(pictures));
    progress.say(fmt::format("{} shows {}.\n", printable(file.native()), count_of(pictures.size(), "frame")));
  }
  if (drawn.outcome == Replay::Outcome::done) return kExitPassed;
  progress.say(fmt::format("retrace: {}\n", printable(drawn.message)));
  return kExitFailed;
}

int list_frames(const FramesOptions& options) {
  if (options.pictures < 1 || options.pictures > kMostThumbnails) fail("--pictures takes 1 to {}", kMostThumbnails);
  if (options.to && *options.to < options.from) fail("--to must not be less than --from");
  const StoredTrace trace = store_named_file(options.trace);
  if (to_lower(trace.path.extension().native()) != ".trace") {
    fail_at({options.trace}, "only apitrace's GL traces (.trace) have their frames listed");
  }
  const fs::path sheet = sheet_file(options, trace.path);
  ReplayJob job;
  job.driver = options.driver.driver(options.backend);
  job.timeout = Seconds(options.timeout);
  job.task.trace = trace.path;
  job.task.fast_forward = !options.full_replay;
  job.task.plan_cache = plan_folder();
  const auto [frames, is_cut_short] = summarize_frames(trace.path);
  if (is_cut_short)
    fmt::print(stderr, "retrace: {}: is cut short, so its later frames are missing\n",
               printable(options.trace.native()));
  if (options.from >= frames.size()) fail_without_frame(options.trace, frames.size(), options.from);
  const std::size_t last = std::min(options.to.value_or(frames.size()), frames.size() - 1);
  print_frames(frames, options.from, last, options.json);
  if (options.no_sheet) return kExitPassed;

  std::map<CallNumber, std::size_t> frame_of_call;
  for (const std::size_t frame : spread(options.from, last, options.pictures))
    frame_of_call[frames[frame].last_call] = frame;
  return write_sheet(job, frame_of_call, sheet);
}

}  // namespace

Command frames_command() {
  const auto options = std::make_shared<FramesOptions>();
  Command command{
      .name = "frames",
      .summary = "List a trace's frames, and draw a sheet of small pictures to choose from",
      .examples = {"retrace frames game.trace", "retrace frames game.trace --from 120 --to 160 -o race.png"},
      .run = [options] { return list_frames(*options); }};
  command.positional("TRACE", options->trace, "A trace, or an archive that holds one").required();
  command.option("-o,--output", "SHEET.png", options->sheet,
                 "Where the sheet goes (default: <trace>.frames.png, here)");
  command.option("--from", "N", options->from, "The first frame to show, counted from 0");
  command.option("--to", "N", options->to, "The last frame to show");
  command.option("--pictures", "N", options->pictures, "How many frames the sheet shows, evenly spread (default: 48)");
  command.flag("--no-sheet", options->no_sheet, "Only list the frames, which needs no driver");
  command.flag("--json", options->json, "Print the list as JSON");
  command.option("--backend", "BACKEND", options->backend, "The backend that draws the sheet (default: DirectGLES)");
  add_driver_options(command, options->driver);
  command.flag("--full-replay", options->full_replay, "Run every call, also those that cannot reach the pictures");
  command.option("--timeout", "SECONDS", options->timeout, "The time limit (default: 900)");
  return command;
}

}  // namespace retrace
