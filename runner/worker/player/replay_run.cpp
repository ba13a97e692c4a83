#include "player/replay_run.hpp"

#include <utility>

#include "base/json.hpp"
#include "gl/readback.hpp"
#include "player/attachment_dump.hpp"

namespace retrace {

ReplayRun::ReplayRun(Caller& caller, Display& display, const ReplayTask& task, const Plan* plan)
    : caller_(caller),
      task_(task),
      plan_(plan),
      reader_(task.trace),
      replayer_(display, replayer_settings()),
      left_out_(task.leave_out.begin(), task.leave_out.end()) {
  for (const CallNumber call : task.calls) stops_.insert({call});
  if (task.dump_after) stops_.insert({*task.dump_after, true});
}

GlReplayer::Settings ReplayRun::replayer_settings() {
  const auto announce = [this](const Context& context) {
    if (!report_.driver.renderer.empty()) return;
    report_.driver = facts_of(context);
    caller_.send({{"type", "driver"}, {"driver", report_.driver}});
  };
  return settings_of(task_, announce);
}

void ReplayRun::play() {
  constexpr std::uint64_t kCallsPerProgress = 256;
  for (std::uint64_t count = 0; !stops_.empty() || !reached_.empty(); ++count) {
    const Call* call = reader_.next();
    if (call == nullptr) fail_short_of_target();
    highest_call_ = std::max(call->number, highest_call_.value_or(0));
    if (count % kCallsPerProgress == 0) caller_.set_share_done(reader_.progress());
    try {
      step(*call);
    } catch (const Error& error) {
      Place place = error.place().call ? error.place() : call->place();
      place.file = task_.trace;
      throw Error(place, error.cause());
    }
  }
}

ReplayRun::Meaning ReplayRun::meaning_of(const Call& call) {
  const std::size_t index = call.signature->index;
  if (index >= meanings_.size()) meanings_.resize(index + 1);
  if (!meanings_[index]) {
    using Part = Meaning::Part;
    const std::string& name = call.name();
    const Function* function = find_function(name);
    Part part = function != nullptr && function->render == Render::draw ? Part::draw : Part::other;
    if (name == "glBegin") part = Part::begin;
    if (name == "glEnd") part = Part::end;
    for (const char* start : {"glVertex2", "glVertex3", "glVertex4", "glArrayElement", "glEvalCoord", "glEvalPoint"}) {
      if (name.starts_with(start)) part = Part::vertex;
    }
    meanings_[index] = {frame_end_of(name), part};
  }
  return *meanings_[index];
}

bool ReplayRun::is_left_out(const Call& call, Meaning::Part part) {
  using Part = Meaning::Part;
  if (left_out_.empty()) return false;
  if (part == Part::end) return std::exchange(primitive_is_left_out_, false);
  if (part == Part::begin) primitive_is_left_out_ = left_out_.contains(call.number);
  return (part == Part::vertex && primitive_is_left_out_) || left_out_.contains(call.number);
}

void ReplayRun::step(const Call& call) {
  const Meaning meaning = meaning_of(call);
  const bool is_swap = meaning.frame_end == FrameEnd::swap;
  const bool may_stop = !stops_.empty() && call.number >= stops_.begin()->call;
  caller_.enter(call);
  if (is_swap && may_stop) reach_stops(call);

  if (!is_left_out(call, meaning.part)) run_as_planned(call);
  const Context* context = replayer_.context();
  const bool is_draw = meaning.part == Meaning::Part::draw || meaning.part == Meaning::Part::begin;
  if (task_.list_draws && is_draw && context != nullptr && context->list_mode == 0) {
    report_.frame_draws.push_back(call.number);
  }

  if (!is_swap && may_stop) reach_stops(call);
  if (!reached_.empty()) serve_reached_stops();
  if (is_swap || (meaning.frame_end == FrameEnd::flush && !has_swapped_)) end_frame(is_swap);
}

void ReplayRun::run_as_planned(const Call& call) {
  const Plan::Verdict verdict = plan_ != nullptr ? plan_->verdict(call.number) : Plan::Verdict::run;
  if (verdict == Plan::Verdict::leave_out) {
    ++report_.calls_left_out;
    return replayer_.leave_out(call);
  }
  if (!replayer_.run_planned(call, verdict == Plan::Verdict::rely_on))
    fail("the driver refused a call that the plan relies on");
  ++report_.calls_run;
}

void ReplayRun::reach_stops(const Call& call) {
  replayer_.windows().enter_thread(call.thread);
  const bool is_swap = meaning_of(call).frame_end == FrameEnd::swap;
  for (const bool is_dump : {false, true}) {
    if (stops_.erase({call.number, is_dump}) != 0)
      reached_.push_back({call.number, is_dump, replayer_.context(), is_swap});
  }
  serve_reached_stops();
}

/// Between glBegin and glEnd, or in a display list, nothing can be read. The stop then waits for the end of that.
void ReplayRun::serve_reached_stops() {
  const Context* context = replayer_.context();
  if (context != nullptr && context->is_busy()) return;
  const auto start = std::chrono::steady_clock::now();
  std::erase_if(reached_, [&](const Stop& stop) {
    if (stop.waits_for != context) return false;
    send(stop);
    return true;
  });
  // Taking a picture is our work, and waiting for the frame to be drawn is part of it only without a finish.
  if (!task_.finish_frames) frame_start_ += std::chrono::steady_clock::now() - start;
}

Image ReplayRun::picture(const Stop& stop) {
  Windows& windows = replayer_.windows();
  report_.picture_depends_on_threads |= windows.is_not_last_chosen();
  // GLX and WGL let any thread swap a window, also one without a context.
  const bool borrows = stop.is_swap && replayer_.context() == nullptr;
  if (borrows && plan_ != nullptr) fail("the swap is on a thread without a context, which the plan does not follow");
  const Current source = borrows ? windows.last_with_window() : windows.current();
  if (source.context && source.context->is_busy())
    fail("there is no picture: another thread is in the middle of drawing it");
  Image image;
  windows.borrow(source, [&] { image = take_picture(windows, task_.snapshot_window); });
  return image;
}

void ReplayRun::send(const Stop& stop) {
  if (plan_ != nullptr && replayer_.context() != nullptr) {
    glFinish();
    if (replayer_.messages().late_error_count() > 0)
      fail("the driver's thread refused an earlier call, which the plan may rely on");
  }
  if (stop.is_dump) {
    send_attachments(caller_, replayer_);
  } else {
    caller_.send({{"type", "picture"}, {"call", stop.call}}, picture(stop));
  }
  sent_.insert(stop);
}

ReplayTask ReplayRun::rest_of_task() const {
  ReplayTask rest = task_;
  std::erase_if(rest.calls, [&](CallNumber call) { return sent_.contains({call}); });
  if (rest.dump_after && sent_.contains({*rest.dump_after, true})) rest.dump_after.reset();
  return rest;
}

void ReplayRun::end_frame(bool is_swap) {
  const Context* context = replayer_.context();
  const bool may_wait = context != nullptr && !context->in_begin_end;
  if (may_wait && task_.finish_frames) glFinish();
  if (may_wait && task_.time_frames) glFlush();  // As a window's swap would.
  if (is_swap && !stops_.empty()) report_.frame_draws.clear();
  if (is_swap && !std::exchange(has_swapped_, true)) {
    // The flushes so far ended no frames after all.
    report_.frame_seconds.clear();
    frame_start_ = first_frame_start_;
  }
  if (!task_.time_frames) return;
  const auto now = std::chrono::steady_clock::now();
  report_.frame_seconds.push_back(Seconds(now - frame_start_).count());
  frame_start_ = now;
}

void ReplayRun::fail_short_of_target() const {
  const Place place{.file = task_.trace};
  if (stops_.empty()) {
    fail_at(place, "call {} is inside a glBegin or a display list that the trace never ends", reached_[0].call);
  }
  const CallNumber target = stops_.begin()->call;
  const std::string last =
      highest_call_ ? fmt::format("its last call is {}", *highest_call_) : "it holds no whole call";
  if (highest_call_ > target) fail_at(place, "the target call {} is not in the trace, although {}", target, last);
  if (reader_.was_truncated()) fail_at(place, "the trace is cut short before the target call {}: {}", target, last);
  fail_at(place, "the target call {} is past the end of the trace{}: {}", target,
          reader_.was_cut() ? ", which is cut in mid-call" : "", last);
}

ReplayReport ReplayRun::report() {
  report_.messages = messages_of(replayer_.messages().all());
  report_.driver.debug_output = replayer_.messages().debug_output_is_live();
  return report_;
}

}  // namespace retrace
