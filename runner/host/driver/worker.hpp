#pragma once

#include <functional>
#include <optional>

#include "base/process.hpp"
#include "driver/deadline.hpp"
#include "driver/driver_log.hpp"
#include "driver/machine.hpp"
#include "driver/replay.hpp"

namespace retrace {

/// The Error for a driver or a tool that crashed or ran out of time.
class DriverLost : public Error {
 public:
  DriverLost(Replay::Outcome outcome, Place place, std::string cause)
      : Error(std::move(place), std::move(cause)), outcome_(outcome) {}
  Replay::Outcome outcome() const { return outcome_; }

 private:
  Replay::Outcome outcome_;
};

/// The Error for a task that the worker gave up.
class TaskFailed : public Error {
 public:
  explicit TaskFailed(Failed failed) : Error({}, failed.message), report(std::move(failed.report)) {}
  ReplayReport report;
};

/// The task did not get through, and may if it is started again. It is no Error, so that it reaches retrying().
struct TryAgain {
  std::optional<std::string> in_full_because;  ///< Nothing where the worker only has to avoid some work of its own.
};

/// Calls `attempt` until it gets through. This is the one way in which a fast-forward falls back to a full replay.
template <class Attempt>
auto retrying(ReplayTask& task, const Attempt& attempt, Strings* explanation = nullptr) {
  while (true) {
    try {
      return attempt();
    } catch (const TryAgain& again) {
      if (!again.in_full_because) continue;
      task.fast_forward = false;
      if (explanation == nullptr) continue;
      *explanation = {"The trace was replayed in full, since the fast-forward stopped: " + *again.in_full_because};
    }
  }
}

/// The one client of retrace-worker. It runs one task at a time, which ends with this object. Several may share a
/// machine.
class Worker {
 public:
  /// What the driver prints goes to `log`, which must outlive the object, like `machine`.
  Worker(Machine& machine, Environment environment, DriverRequest driver, DriverLog& log);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// Starts a task in a fresh process, in place of any that still runs. Its trace is a file of this machine.
  void start(Start task);
  /// Any thread may call it. A worker that is gone shows at the next receive().
  void send(Message message);
  /// Waits for the task's next message. Throws TaskFailed, TryAgain, WorkerLost, or DriverLost with the call and the
  /// function.
  Message receive(const Deadline& deadline);
  template <class T>
  T expect(const Deadline& deadline) {
    return as<T>(receive(deadline));
  }
  template <class T>
  static T as(Message message) {
    if (!std::holds_alternative<T>(message)) fail("retrace-worker sent a message out of turn");
    return std::get<T>(std::move(message));
  }
  /// After Done: waits while the driver shuts down. Throws DriverLost if it crashes or hangs in that.
  void await_shutdown(const Deadline& deadline);

  /// Empty until the first context was current.
  const DriverFacts& driver() const { return driver_; }

  /// These are called from within receive(), and may throw.
  std::function<void(const DriverSeen&)> on_driver;
  std::function<void(const Progress&)> on_progress;
  /// Called when a task has failed. If it returns true, it has mended the cause, and the task starts again.
  std::function<bool()> mend;

 private:
  Message receive_once(const Deadline& deadline);
  /// The next message but for logs; nothing once the deadline has passed.
  std::optional<Message> next(const Deadline& deadline);
  /// Callers keep them all, so there must be an end to them.
  void count_images(const Message& message);
  Ended stop();
  [[noreturn]] void report_crash(const Ended& end, std::string_view when);
  [[noreturn]] void report_hang(const Deadline& deadline, std::string_view when);

  Machine& machine_;
  Environment environment_;  ///< Where it differs from the machine's.
  DriverRequest request_;
  DriverLog& log_;
  std::uint64_t log_start_ = 0;
  std::uint32_t stream_;
  Start task_;
  std::size_t images_ = 0;
  bool is_running_ = false;
  DriverFacts driver_;
};

}  // namespace retrace
