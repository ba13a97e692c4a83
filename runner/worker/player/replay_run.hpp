#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <vector>

#include "model/frames.hpp"
#include "plan/plan.hpp"
#include "player/caller.hpp"
#include "trace/reader.hpp"

namespace retrace {

/// One pass over a trace, up to the last call that the task wants something of.
class ReplayRun {
 public:
  /// `task.calls` must not be empty. The arguments outlive the run. Without a plan, it replays in full.
  ReplayRun(Caller& caller, Display& display, const ReplayTask& task, const Plan* plan = nullptr);

  /// Sends each picture as it is taken. Throws an Error if a call cannot be replayed or a target is never reached,
  /// or if the driver refuses a call that the plan relies on.
  void play();
  /// Also of a run that failed.
  ReplayReport report();
  /// The task without the pictures and the dump that were sent.
  ReplayTask rest_of_task() const;

 private:
  /// What a function means to the run.
  struct Meaning {
    FrameEnd frame_end = FrameEnd::none;
    /// An immediate-mode draw goes by the number of its glBegin, since it can be left out only from there.
    enum class Part { other, draw, begin, vertex, end } part = Part::other;
  };
  /// A picture or a dump that is wanted of a call.
  struct Stop {
    CallNumber call = 0;
    bool is_dump = false;
    const Context* waits_for = nullptr;  ///< Reached while this context was busy.
    bool is_swap = false;
    bool operator<(const Stop& other) const { return std::tie(call, is_dump) < std::tie(other.call, other.is_dump); }
  };

  GlReplayer::Settings replayer_settings();
  Meaning meaning_of(const Call& call);
  bool is_left_out(const Call& call, Meaning::Part part);
  void step(const Call& call);
  void run_as_planned(const Call& call);
  Image picture(const Stop& stop);
  void send(const Stop& stop);
  void reach_stops(const Call& call);
  void serve_reached_stops();
  void end_frame(bool is_swap);
  [[noreturn]] void fail_short_of_target() const;

  Caller& caller_;
  const ReplayTask& task_;
  const Plan* plan_;
  TraceReader reader_;
  GlReplayer replayer_;
  ReplayReport report_;
  std::vector<std::optional<Meaning>> meanings_;
  std::set<Stop> stops_;
  std::vector<Stop> reached_;
  std::set<Stop> sent_;
  std::set<CallNumber> left_out_;
  std::optional<CallNumber> highest_call_;
  bool has_swapped_ = false;
  bool primitive_is_left_out_ = false;
  std::chrono::steady_clock::time_point first_frame_start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point frame_start_ = first_frame_start_;
};

}  // namespace retrace
