#pragma once

#include <functional>
#include <optional>
#include <span>

#include "player/compile_timer.hpp"
#include "probe/checkpoint.hpp"
#include "probe/frame_approach.hpp"

namespace retrace {

/// One frame in a live driver, which is run whole and timed. It is taken back as the frame server's is.
class TimedFrame {
 public:
  /// Replays the trace up to the frame. Both must outlive it.
  TimedFrame(HostLink& host, const Start& start);

  /// For Timing::cold.
  ColdStart run_cold();
  /// For the other two. A loop first runs twice, untimed, and must give the same picture both times.
  FrameReady prepare();
  FrameTime time(const TimeFrame& order);

 private:
  void pass_set_up();
  std::string try_loop();
  void run(std::span<const Call> calls);
  std::optional<Image> run_for_picture();
  void finish();
  FrameTime on_processor();
  double on_gpu();

  const Timing timing_;
  FrameBounds bounds_;
  Player player_;
  CompileTimer compile_timer_;
  CallStore store_;
  std::span<const Call> calls_;  ///< Those that are timed.
  std::optional<Checkpoint> checkpoint_;
};

}  // namespace retrace
