#pragma once

#include <functional>
#include <memory>
#include <span>

#include "gl/gl_replayer.hpp"
#include "model/frames.hpp"
#include "model/outline.hpp"
#include "model/renders.hpp"
#include "plan/plan.hpp"
#include "player/host_link.hpp"

namespace retrace {

/// One call on its way through the player.
struct Step {
  const Call& call;
  RenderPart render;
  bool is_swap = false;  ///< The picture of a swap is taken before it, and that of any other call after it.
  bool ends_frame = false;
  bool is_planned = true;   ///< False for a call that the fast-forward leaves out.
  bool is_skipped = false;  ///< An observer may set it before the call.
};

/// Looks on while the player replays.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void before(Step&) {}
  virtual void after(const Step&) {}
};

/// All that is found from the trace alone, while the driver loads.
struct Preparation {
  Outline outline;
  std::optional<Plan> plan;  ///< Nothing for a full replay.
};

/// The outline up to the task's targets, and a plan if it asks for one.
Preparation prepare_for_targets(const ReplayTask& task);

/// The Error of a replay that left calls out, and so may get through in full.
class FailedUnderPlan : public Error {
 public:
  explicit FailedUnderPlan(const Error& error) : Error(error) {}
};

/// The one loop that replays a trace. It loads the driver, so a process can have only one, and its end shuts it down.
class Player {
 public:
  /// The first two must outlive it. `prepare` runs on another thread.
  Player(HostLink& host, const Start& start, const std::function<Preparation()>& prepare);

  /// Replays the trace until `is_done`. False if the trace ends first. Throws an Error that names the call, and
  /// FailedUnderPlan while a plan is followed, also where the driver refuses a call that the plan relies on.
  bool play(std::span<Observer* const> observers, const std::function<bool()>& is_done);
  /// The same for one call that was kept.
  void play(const Call& call, std::span<Observer* const> observers);
  /// Throws unless all that the driver's own thread has done so far suits the plan.
  void check_plan();
  /// From here on, every call runs.
  void drop_plan() { preparation_.plan.reset(); }

  const ReplayTask& task() const { return task_; }
  const Outline& outline() const { return preparation_.outline; }
  bool follows_plan() const { return preparation_.plan.has_value(); }
  bool plans_to_run(CallNumber call) const {
    return !follows_plan() || preparation_.plan->verdict(call) != Plan::Verdict::leave_out;
  }
  TraceReader& reader() { return reader_; }
  GlReplayer& replayer() { return *replayer_; }
  /// Null if the thread of the last call has none.
  Context* context() const { return replayer_->context(); }
  /// Whether a context is current that takes calls of our own.
  bool can_read() const { return context() != nullptr && !context()->is_busy(); }
  ReplayReport report() const;

 private:
  void run(const Step& step);

  HostLink& host_;
  const ReplayTask& task_;
  TraceReader reader_;
  Preparation preparation_;
  std::unique_ptr<WindowSystem> system_;
  std::unique_ptr<GlReplayer> replayer_;
  PerFunction<FrameEnd> frame_ends_;
  RenderTracker renders_;
  std::size_t frames_ended_ = 0;
  std::uint64_t calls_run_ = 0;
  std::uint64_t calls_left_out_ = 0;
};

}  // namespace retrace
