#pragma once

#include <future>
#include <memory>

#include "debugger/frame_worker.hpp"

namespace retrace {

/// Holds a frame that was reached by fast-forward against a full replay, in the background. No analysis can foresee a
/// driver whose picture depends on calls that should not matter.
class FullReplayCheck {
 public:
  struct Outcome {
    std::string state;  ///< "equal", "differs" or "failed".
    std::string note;
    std::unique_ptr<FrameWorker> replacement;  ///< Where they differ.
  };

  /// `full` is the same frame without fast-forward, not yet open.
  FullReplayCheck(std::unique_ptr<FrameWorker> full, FrameOpened fast);
  FullReplayCheck(const FullReplayCheck&) = delete;
  FullReplayCheck& operator=(const FullReplayCheck&) = delete;
  /// Stops the replay.
  ~FullReplayCheck();

  /// Nothing while the replay runs.
  std::optional<Outcome> take_outcome();

 private:
  std::unique_ptr<FrameWorker> full_;
  const FrameOpened fast_;
  std::future<void> opening_;
};

}  // namespace retrace
