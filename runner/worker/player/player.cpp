#include "player/player.hpp"

#include <cerrno>
#include <cstring>
#include <future>

#include "gl/progress_page.hpp"

namespace retrace {
namespace {

/// Mesa switches on workarounds by the name of the program. Its newer versions let MESA_PROCESS_NAME say otherwise.
void pose_as_application(const TraceReader& reader) {
  const auto path = reader.properties().find("process.name");
  if (path == reader.properties().end()) return;
  const std::string recorded = path->second.substr(path->second.find_last_of("/\\") + 1);
  program_invocation_name = ::strdup(environment_variable("MESA_PROCESS_NAME").value_or(recorded).c_str());
}

}  // namespace

Preparation prepare_for_targets(const ReplayTask& task) {
  Preparation found{outline_to_targets(task.trace, task.spec, task.targets())};
  if (!task.fast_forward || task.time_frames || task.spec.single_thread) return found;
  PlanRequest request{task.trace, task.spec, found.outline, found.outline.targets};
  request.whole_frame = task.list_draws;
  request.everything_from = task.leave_out;
  if (task.dump_after) request.everything_from.push_back(*task.dump_after);
  found.plan = cached_plan(request, task.plan_cache);
  return found;
}

Player::Player(HostLink& host, const Start& start, const std::function<Preparation()>& prepare)
    : host_(host), task_(start.replay), reader_(task_.trace) {
  pose_as_application(reader_);
  // Loading the driver takes longer than reading most traces, so the two overlap.
  std::future<Preparation> preparing = std::async(std::launch::async, [&] {
    const CodeOwner in(CodeOwner::retrace);
    return prepare();
  });
  system_ = open_window_system(start.driver);
  route_own_calls(*system_, start.driver);
  preparation_ = preparing.get();
  replayer_ = std::make_unique<GlReplayer>(*system_, task_, outline().windows,
                                           [this](const Context& context) { host_.announce(context); });
}

bool Player::play(std::span<Observer* const> observers, const std::function<bool()>& is_done) {
  while (!is_done()) {
    const Call* call = reader_.next();
    if (call == nullptr) return false;
    try {
      play(*call, observers);
    } catch (const Error& error) {
      Place place = error.place().call ? error.place() : call->place();
      place.file = task_.trace;
      if (follows_plan()) throw FailedUnderPlan({place, error.cause()});
      throw Error(place, error.cause());
    }
  }
  return true;
}

void Player::play(const Call& call, std::span<Observer* const> observers) {
  const std::vector<CallNumber>& ends = outline().frame_ends;
  Step step{.call = call,
            .render = renders_.follow(call),
            .is_swap = frame_ends_.get(call, frame_end_of) == FrameEnd::swap,
            .ends_frame = frames_ended_ < ends.size() && ends[frames_ended_] == call.number,
            .is_planned = plans_to_run(call.number)};
  frames_ended_ += step.ends_frame ? 1 : 0;
  progress_page().enter(call);
  replayer_->windows().reach(call);
  for (Observer* observer : observers) observer->before(step);
  if (!step.is_skipped) run(step);
  for (Observer* observer : observers) observer->after(step);
}

void Player::run(const Step& step) {
  if (!step.is_planned) {
    ++calls_left_out_;
    return replayer_->leave_out(step.call);
  }
  const std::uint64_t errors = replayer_->messages().error_count();
  replayer_->run(step.call);
  ++calls_run_;
  if (follows_plan() && replayer_->messages().error_count() != errors &&
      preparation_.plan->verdict(step.call.number) == Plan::Verdict::rely_on) {
    fail("the driver refused a call that the plan relies on");
  }
}

void Player::check_plan() {
  if (!follows_plan() || !can_read()) return;
  glFinish();
  if (replayer_->messages().late_error_count() > 0)
    fail("the driver's thread refused an earlier call, which the plan may rely on");
}

ReplayReport Player::report() const {
  ReplayReport report{host_.driver(), replayer_->messages().all(), follows_plan(), calls_run_, calls_left_out_};
  report.driver.debug_output = replayer_->messages().debug_output_is_live();
  if (follows_plan() && task_.explain) report.explanation = preparation_.plan->explanation;
  return report;
}

}  // namespace retrace
