#pragma once

#include <chrono>
#include <vector>

#include "gl/readback.hpp"
#include "player/pictures.hpp"

namespace retrace {

/// Times each frame on the clock.
class FrameTimer : public Observer {
 public:
  /// Both must outlive it.
  FrameTimer(Player& player, const PictureTaker& pictures) : player_(player), pictures_(pictures) {}

  void after(const Step& step) override {
    if (!step.ends_frame) return;
    const bool finishes = player_.task().finish_frames;
    const Context* context = player_.context();
    if (finishes && player_.can_read())
      wait_for_drawing(player_.replayer().windows());
    else if (context != nullptr && !context->in_begin_end)
      finishes ? glFinish() : glFlush();  // A window's swap flushes.
    // Taking a picture is our work, and waiting for the frame to be drawn is part of it only without a finish.
    const Seconds now = std::chrono::steady_clock::now() - start_ - (finishes ? Seconds() : pictures_.time_spent());
    seconds_.push_back((now - std::exchange(frame_start_, now)).count());
  }

  const std::vector<double>& seconds() const { return seconds_; }

 private:
  Player& player_;
  const PictureTaker& pictures_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Seconds frame_start_{};
  std::vector<double> seconds_;
};

}  // namespace retrace
