#pragma once

#include <memory>
#include <optional>
#include <string>

#include "debugger/output_check.hpp"
#include "driver/driver_run.hpp"

namespace retrace {

/// One driver of a bisection, and its worker on the task of protocol/bisect_task.hpp. Its errors name the side.
class BisectSide {
 public:
  /// `title` is "good" or "bad".
  BisectSide(std::string title, const Driver& driver, Seconds timeout);

  /// These two only tell the worker, so that both sides work at once.
  void start(const ReplayTask& task, const BisectStops& stops);
  void go(bool to_pass_end);
  /// Nothing at the end of the replay.
  std::optional<BisectStop> await_stop();

  // At a stop.
  OutputValues values(const RenderOutput& output, bool before);
  RenderFacts describe();

  /// After the end: throws unless the lane ran in its mode.
  void prove_mode();
  const DriverFacts& facts() const { return worker_->driver(); }

 private:
  /// Names the side in what `work` throws.
  template <class Work>
  auto named(const Work& work);

  const std::string title_;
  const Seconds timeout_;
  DriverRun run_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace retrace
