#include "base/json.hpp"
#include "driver/driver_run.hpp"
#include "driver/replayer.hpp"
#include "driver/session.hpp"

namespace retrace {
namespace {

/// Takes the worker's packets into the result. Returns the worker's complaint if its task failed.
std::optional<std::string> follow_worker(WorkerProcess& worker, Session& session) {
  Replay& result = session.result();
  const auto tell_progress = [&] {
    const std::optional<CallNumber> call = worker.progress().place().call;
    if (call && session.job().on_progress) session.job().on_progress(*call, worker.progress().share_done());
  };
  while (true) {
    Json packet;
    Image image;
    worker.receive(packet, image, session.deadline(), tell_progress);
    session.driver().note_threads(worker);
    const std::string type = packet.at("type");
    if (type == "driver") {
      result.report.driver = packet.at("driver");
      result.device = session.device();
      session.driver().prove_renderer(result.report.driver.renderer);
    } else if (type == "picture") {
      result.pictures[packet.at("call")] = std::move(image);
    } else if (type == "attachment") {
      result.attachments.push_back({packet.at("attachment"), std::move(image)});
    } else {
      if (packet.contains("report")) packet.at("report").get_to(result.report);
      return type == "done" ? std::nullopt : std::optional(packet.value("message", type));
    }
  }
}

/// apitrace's GL traces, in retrace-worker.
class OwnReplayer : public Replayer {
 public:
  Traits traits() const override { return {.name = "retrace", .extension = ".trace"}; }

  std::optional<CallNumber> last_frame(Session&) const override { return std::nullopt; }

  void take_pictures(Session& session, const std::vector<CallNumber>& calls) const override {
    WorkerProcess& worker = session.start_worker();
    DriverRun& run = session.driver();
    const Driver& driver = run.driver();
    ReplayTask task = session.job().task;
    task.calls = calls;
    task.check_every_call |= driver.verify;
    worker.send({{"task", "replay"}, {"libraries", run.libraries()}, {"replay", task}});

    const std::optional<std::string> complaint = follow_worker(worker, session);
    if (run.proves_by_log()) worker.let_exit();
    worker.dismiss();
    const DriverFacts& facts = session.result().report.driver;
    // Without a context, the fault may be the trace's or the driver's. A bare context tells which.
    if (complaint && facts.renderer.empty()) run.identify(session.deadline());
    if (complaint) fail("{}{}", *complaint, run.circumstances());
    run.prove_renderer(facts.renderer);
    if (driver.verify && !facts.debug_output) run.refuse("the GL debug output was not live");
  }
};

}  // namespace

std::unique_ptr<Replayer> retrace_replayer() { return std::make_unique<OwnReplayer>(); }

}  // namespace retrace
