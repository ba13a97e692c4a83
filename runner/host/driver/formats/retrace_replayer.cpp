#include <algorithm>

#include "driver/driver_run.hpp"
#include "driver/replayer.hpp"
#include "driver/session.hpp"

namespace retrace {
namespace {

/// One replay in the worker. Its pictures, attachments and report replace those in `result`.
void replay_once(Worker& worker, const ReplayTask& task, const Deadline& deadline, Replay& result,
                 const std::function<Image(const Image&)>& reduce = {}) {
  result.pictures.clear();
  result.attachments.clear();
  result.contents.clear();
  worker.start({.task = Start::Task::pictures, .replay = task});
  while (true) {
    Message message = worker.receive(deadline);
    if (auto* picture = std::get_if<Picture>(&message)) {
      result.pictures[picture->call] = reduce ? reduce(picture->image) : std::move(picture->image);
    } else if (auto* attachment = std::get_if<Attachment>(&message)) {
      result.attachments.push_back(std::move(*attachment));
    } else if (auto* contents = std::get_if<OutputBytes>(&message)) {
      result.contents.push_back(std::move(contents->bytes));
    } else {
      result.report = Worker::as<Done>(std::move(message)).report;
      return worker.await_shutdown(deadline);
    }
  }
}

/// A driver with a thread of its own reports GL errors from there, when the replay has moved on. A second replay, in
/// step with the driver, gives them their calls.
void place_late_errors(Worker& worker, ReplayTask task, const Deadline& deadline,
                       std::vector<DriverMessage>& messages) {
  const auto is_late = [](const DriverMessage& message) { return message.kind == "gl_error" && !message.call; };
  if (task.check_every_call || std::ranges::none_of(messages, is_late)) return;
  task.check_every_call = true;
  Replay in_step;
  replay_once(worker, task, deadline, in_step);
  for (DriverMessage& message : messages) {
    const auto placed = std::ranges::find(in_step.report.messages, message.text, &DriverMessage::text);
    if (!is_late(message) || placed == in_step.report.messages.end()) continue;
    const std::uint64_t count = message.count;
    message = *placed;
    message.count = count;
  }
}

/// apitrace's GL traces, in retrace-worker.
class OwnReplayer : public Replayer {
 public:
  Traits traits() const override {
    return {.name = "retrace", .extension = ".trace", .sees_truncation = true, .runs_in_worker = true};
  }

  std::optional<CallNumber> last_frame(Session&) const override { return std::nullopt; }

  void take_pictures(Session& session, const std::vector<CallNumber>& calls) const override {
    DriverRun& run = session.driver();
    Replay& result = session.result();
    ReplayTask task = session.job().task;
    task.calls = calls;
    task.check_every_call |= run.driver().verify;

    const std::unique_ptr<Worker> worker = run.start_worker();
    worker->on_driver = [&, prove = worker->on_driver](const DriverSeen& seen) {
      result.report.driver = seen.driver;
      result.device = session.device();
      prove(seen);
      if (const auto& tell = session.job().on_driver) tell(seen);
    };
    if (const auto& tell = session.job().on_progress) {
      worker->on_progress = [&](const Progress& progress) { tell(progress.call, progress.share_done); };
    }
    try {
      Strings fallback;
      retrying(
          task, [&] { replay_once(*worker, task, session.deadline(), result, session.job().reduce_picture); },
          &fallback);
      if (task.explain && !fallback.empty()) result.report.explanation = fallback;
      place_late_errors(*worker, task, session.deadline(), result.report.messages);
    } catch (const TaskFailed& failed) {
      result.report = failed.report;
      // Without a context, the fault may be the trace's or the driver's. A bare context tells which.
      if (worker->driver().renderer.empty()) run.identify(session.deadline());
      fail("{}{}", failed.what(), run.circumstances());
    }
    if (run.driver().verify && !result.report.driver.debug_output) run.refuse("the GL debug output was not live");
  }
};

}  // namespace

std::unique_ptr<Replayer> retrace_replayer() { return std::make_unique<OwnReplayer>(); }

}  // namespace retrace
