#include "probe/timed_frame.hpp"

#include <sys/resource.h>

#include <array>

#include "gl/readback.hpp"
#include "probe/frame_renders.hpp"
#include "probe/queries.hpp"

namespace retrace {
namespace {

rusage own_usage() {
  rusage usage{};
  ::getrusage(RUSAGE_SELF, &usage);
  return usage;
}

}  // namespace

TimedFrame::TimedFrame(HostLink& host, const Start& start)
    : timing_(start.timing),
      player_(host, start, [&] { return prepare_for_frame(start, bounds_); }),
      compile_timer_(player_) {
  Observer nobody;
  store_ = approach_frame(player_, bounds_, timing_ == Timing::cold ? compile_timer_ : nobody);
  calls_ = store_.calls();
}

ColdStart TimedFrame::run_cold() {
  for (const Call& call : calls_) player_.play(call, std::array<Observer*, 1>{&compile_timer_});
  finish();
  return {compile_timer_.seconds(), static_cast<std::uint64_t>(own_usage().ru_maxrss) * 1024};
}

FrameReady TimedFrame::prepare() {
  if (bounds_.index == 0) pass_set_up();
  return {.frame = bounds_.index,
          .has_gpu_timer = player_.can_read() && player_.context()->features.offers_any(kTimerProviders),
          .no_loop_because = timing_ == Timing::loop ? try_loop() : ""};
}

/// A trace's first frame also makes the context and loads all, so it is timed from its first render.
void TimedFrame::pass_set_up() {
  const std::vector<FrameRender> renders = find_renders(store_.calls(), false);
  if (renders.empty()) return;
  run(calls_.first(renders.front().first));
  calls_ = calls_.subspan(renders.front().first);
}

/// Why the frame cannot be looped; empty if it can.
std::string TimedFrame::try_loop() {
  if (std::string obstacle = Checkpoint::obstacle_in(calls_, player_.replayer().windows()); !obstacle.empty())
    return obstacle;
  try {
    Checkpoint::work();
    checkpoint_.emplace(player_.replayer());
    const std::optional<Image> first = run_for_picture();
    checkpoint_->mark_complete();
    checkpoint_->rewind();
    return run_for_picture() == first ? "" : "it gave another picture when it ran again";
  } catch (const Error& error) {
    return error.what();
  }
}

void TimedFrame::run(std::span<const Call> calls) {
  const std::array<Observer*, 1> observers = {checkpoint_ ? &*checkpoint_ : nullptr};
  for (const Call& call : calls) player_.play(call, std::span(observers).first(checkpoint_ ? 1 : 0));
}

std::optional<Image> TimedFrame::run_for_picture() {
  run(calls_.first(calls_.size() - 1));
  std::optional<Image> picture;
  if (player_.can_read()) picture = take_picture(player_.replayer().windows(), player_.task().spec);
  run(calls_.last(1));
  return picture;
}

void TimedFrame::finish() {
  if (player_.can_read()) wait_for_drawing(player_.replayer().windows());
}

FrameTime TimedFrame::time(const TimeFrame& order) {
  FrameTime sum;
  for (int count = 0; count < order.runs; ++count) {
    if (checkpoint_) checkpoint_->rewind();
    finish();
    const FrameTime one = order.on_gpu ? FrameTime{on_gpu()} : on_processor();
    if (one.seconds <= 0) return {};
    sum.seconds += one.seconds;
    sum.preemptions += one.preemptions;
  }
  return {sum.seconds / order.runs, sum.preemptions / order.runs};
}

FrameTime TimedFrame::on_processor() {
  const long preemptions = own_usage().ru_nivcsw;
  const double start = processor_seconds();
  run(calls_);
  finish();
  return {processor_seconds() - start, static_cast<double>(own_usage().ru_nivcsw - preemptions)};
}

/// By timestamps, since the application may have a query of elapsed time running.
double TimedFrame::on_gpu() {
  if (!player_.can_read()) return 0;
  Windows& windows = player_.replayer().windows();
  const Current timed = windows.current();
  const Features& features = timed.context->features;
  const auto was_disturbed = [&] {
    return features.has("GL_EXT_disjoint_timer_query") && get_integer(GL_GPU_DISJOINT_EXT) != 0;
  };
  GLuint stamps[2] = {};
  glGenQueries(2, stamps);
  for (const GLuint stamp : stamps) timed.context->reserve(ObjectClass::query, stamp);
  was_disturbed();
  glQueryCounter(stamps[0], GL_TIMESTAMP);
  run(calls_);
  if (windows.current().context != timed.context) finish();

  double nanoseconds = 0;
  windows.borrow(timed, [&] {
    glQueryCounter(stamps[1], GL_TIMESTAMP);
    const OwnCalls own(*timed.context);
    const std::uint64_t start = query_result(features, stamps[0], GL_TIMESTAMP);
    const std::uint64_t end = query_result(features, stamps[1], GL_TIMESTAMP);
    if (end > start && !was_disturbed()) nanoseconds = static_cast<double>(end - start);
    glDeleteQueries(2, stamps);
  });
  return nanoseconds * 1e-9;
}

}  // namespace retrace
