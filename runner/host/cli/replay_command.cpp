#include <memory>

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "cli/driver_options.hpp"
#include "driver/attachment_dump.hpp"
#include "driver/frame_calls.hpp"
#include "driver/replay.hpp"
#include "driver/replayer.hpp"
#include "image/png.hpp"
#include "manifest/trace_formats.hpp"
#include "report/text.hpp"
#include "store/store.hpp"

namespace retrace {
namespace {

struct WindowSize {
  int width = 0;
  int height = 0;
};

void parse_argument(const std::string& text, WindowSize& target) {
  const Strings parts = split(text, 'x');
  if (parts.size() != 2) fail("'{}' is not of the form WxH", text);
  target = {static_cast<int>(parse_count(parts[0], kMaxImageSide)),
            static_cast<int>(parse_count(parts[1], kMaxImageSide))};
  if (target.width == 0 || target.height == 0) fail("'{}': a window has at least one pixel", text);
}

struct DumpRequest {
  std::optional<CallNumber> call;
  fs::path folder;
};

void parse_argument(const std::string& text, DumpRequest& target) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos || colon + 1 == text.size()) fail("'{}' is not of the form CALL:DIR", text);
  retrace::parse_argument(text.substr(0, colon), target.call);
  target.folder = text.substr(colon + 1);
}

struct ReplayOptions {
  fs::path trace;
  fs::path output;
  TargetChoice targets;
  std::optional<std::string> backend;
  DriverOptions driver;
  ReplaySpec spec;
  std::string snapshot_from;
  WindowSize size;
  DumpRequest dump;
  fs::path log;
  double timeout = 900;
  bool full_replay = false;
  bool fast_forward = false;
  bool explain = false;
  bool json = false;
};

constexpr std::string_view kCallMark = "{call}";

fs::path picture_file(const fs::path& pattern, CallNumber call) {
  std::string file = pattern.string();
  for (auto at = file.find(kCallMark); at != std::string::npos; at = file.find(kCallMark, at)) {
    file.replace(at, kCallMark.size(), std::to_string(call));
  }
  return file;
}

ReplayJob job_for(const ReplayOptions& options) {
  if (options.targets.calls.size() + options.targets.frames.size() > 1 &&
      !contains(options.output.string(), kCallMark)) {
    fail("several pictures need a file each: put {0} into -o, as in frame-{0}.png", kCallMark);
  }
  if (options.output.empty() && !options.dump.call) fail("give -o OUT.png, the file for the picture");
  if (options.timeout <= 0) fail("--timeout must be more than 0");
  if (options.explain && options.full_replay) fail("--explain tells about fast-forward, which --full-replay turns off");
  if (options.fast_forward && options.full_replay) fail("give --full-replay or --fast-forward, not both");
  const std::string usual_backend = format_support(options.trace, options.spec.replayer).backends.front();
  ReplayJob job{.driver = options.driver.driver(options.backend.value_or(usual_backend)),
                .timeout = Seconds(options.timeout),
                .log = options.log};
  const bool needs_every_call = options.dump.call || options.driver.lane == "verify" || job.driver.verify;
  job.task = {.spec = options.spec,
              .fast_forward = (options.fast_forward || options.explain) && !needs_every_call,
              .plan_cache = plan_folder(),
              .explain = options.explain,
              .dump_after = options.dump.call,
              .find_spoilers = options.json};
  job.task.spec.snapshot_window = options.snapshot_from == "window";
  std::tie(job.task.spec.width, job.task.spec.height) = std::tie(options.size.width, options.size.height);
  if (options.output.empty() && options.targets.empty()) job.task.calls = {*options.dump.call};
  return job;
}

void print_replay_json(const ReplayJob& job, const Replay& result, const fs::path& picture) {
  Json json = {{"format_version", 1},       {"status", outcome_name(result.outcome)},
               {"message", result.message}, {"backend", job.driver.backend},
               {"lane", job.driver.lane},   {"picture", nullptr},
               {"device", result.device},   {"known_messages", result.known_messages},
               {"seconds", result.seconds}, {"pictures", Json::array()}};
  for (const auto& [call, image] : result.pictures) {
    if (picture.empty()) break;
    json["picture"] = {
        {"file", picture_file(picture, call)}, {"call", call}, {"width", image.width}, {"height", image.height}};
    json["pictures"].push_back(json["picture"]);
  }
  json.update(Json(result.report));
  json.erase("frame_draws");
  json.erase("refused_calls");
  json.erase("frame_seconds");
  fmt::print("{}\n", json_text(json));
}

void print_replay(const Replay& result, const fs::path& picture) {
  const ReplayReport& report = result.report;
  for (const DriverMessage& message : report.messages) fmt::print(stderr, "{}\n", printable(message_line(message)));
  if (picture.empty() && result.outcome != Replay::Outcome::done) return;
  for (const auto& [call, image] : result.pictures) {
    if (!picture.empty())
      fmt::print("{}: {}x{}, call {}\n", picture_file(picture, call), image.width, image.height, call);
  }
  fmt::print("renderer: {}{}{}\n", printable(report.driver.renderer), report.driver.api.empty() ? "" : ", ",
             report.driver.api);
  if (report.calls_run > 0) {
    fmt::print("{}: {} run, {} left out\n", report.fast_forwarded ? "fast-forward" : "full replay",
               count_of(report.calls_run, "call"), report.calls_left_out);
  }
  for (const auto& [text, count] : result.known_messages) fmt::print("known, {}: {}\n", count_of(count, "time"), text);
  for (const std::string& line : report.explanation) fmt::print("{}\n", printable(line));
}

/// Writes the files and the account. A replay that was rejected still has its picture.
void deliver_replay(const ReplayOptions& options, const ReplayJob& job, const Replay& result) {
  const bool drawn = result.outcome == Replay::Outcome::done || result.outcome == Replay::Outcome::rejected;
  const fs::path picture = drawn ? options.output : fs::path();
  for (const auto& [call, image] : result.pictures) {
    if (!picture.empty()) write_png(picture_file(picture, call), image);
  }
  if (options.json) {
    print_replay_json(job, result, picture);
  } else {
    print_replay(result, picture);
  }
  if (drawn && options.dump.call) {
    const fs::path list = write_attachments(options.dump.folder, *options.dump.call, result.attachments);
    if (!options.json) fmt::print("{}: {}\n", list, count_of(result.attachments.size(), "attachment"));
  }
  if (result.outcome != Replay::Outcome::done) fmt::print(stderr, "retrace: {}\n", printable(result.message));
}

int run_replay_command(const ReplayOptions& options) {
  ReplayJob job = job_for(options);
  std::error_code ignored;
  if (fs::equivalent(options.trace, options.output, ignored)) fail_at({options.output}, "-o would replace the trace");
  const StoredTrace trace = store_named_file(options.trace);
  job.task.trace = trace.path;
  if (!options.targets.empty()) job.task.calls = options.targets.calls_in(trace.path, options.trace);
  const Replayers replayers = Replayers::built_in();
  const std::string replayer = replayers.find(trace.path, job.task.spec.replayer).traits().name;
  if (options.dump.call && replayer != "retrace") fail("the {} replayer cannot dump attachments", replayer);
  const Replay result = replay(job, replayers);
  deliver_replay(options, job, result);
  return result.outcome == Replay::Outcome::done ? kExitPassed : kExitFailed;
}

}  // namespace

Command replay_command() {
  const auto options = std::make_shared<ReplayOptions>();
  Command command{.name = "replay",
                  .summary = "Replay one trace and write the picture of a call",
                  .examples = {"retrace replay game.trace -o last.png",
                               "retrace replay game.tgz --call 8335 --backend DirectVulkan --fast-forward -o frame.png",
                               "retrace replay game.trace --call 8100 --call 8200 -o draw-{call}.png",
                               "retrace replay game.trace --dump-attachments 8300:attachments"},
                  .run = [=] { return run_replay_command(*options); }};
  command.positional("TRACE", options->trace, "A trace, or an archive that holds one").required();
  command.option("-o,--output", "OUT.png", options->output,
                 "Where the picture goes; {call} stands for its call's number");
  command.option("--call", "N", options->targets.calls,
                 "A call whose picture is taken; may be repeated (default: the last frame)");
  command.option("--frame", "N", options->targets.frames, "The same for a frame, counted from 0");
  command.option("--backend", "BACKEND", options->backend,
                 "DirectGLES or DirectVulkan (default: the first that can replay it)");
  add_driver_options(command, options->driver);
  command.flag("--fast-forward", options->fast_forward, "Run only the calls that can reach the picture");
  command.flag("--full-replay", options->full_replay, "Run every call (the default)");
  command.flag("--explain", options->explain, "Fast-forward, and say what kept earlier frames alive");
  command
      .option("--snapshot-from", "SOURCE", options->snapshot_from,
              "The bound draw framebuffer (the default), or the window")
      .one_of({"framebuffer", "window"});
  command.option("--size", "WxH", options->size, "Fix the window's size (default: it follows the trace)");
  command.option("--window-samples", "N", options->spec.window_samples,
                 "Give the window so many samples (default: as the trace asks)");
  command.flag("--eglretrace-windows", options->spec.eglretrace_windows,
               "Size, format and picture windows as eglretrace does, where that is not what the application had");
  command.flag("--coherent-as-flush", options->spec.coherent_as_flush,
               "Treat persistent explicit-flush maps as coherent");
  command.flag("--single-thread", options->spec.single_thread,
               "Give all threads one current context, as eglretrace --singlethread does");
  command.option("--dump-attachments", "CALL:DIR", options->dump,
                 "Write every attachment of every framebuffer at this call; the replay is then full");
  command.option("--replayer", "NAME", options->spec.replayer,
                 "Another replayer than the extension's, such as apitrace");
  command.option("--timeout", "SECONDS", options->timeout, "The time limit (default: 900)");
  command.option("--log", "FILE", options->log, "Append what the driver prints to this file");
  command.flag("--json", options->json, "Print the account as JSON");
  return command;
}

}  // namespace retrace
