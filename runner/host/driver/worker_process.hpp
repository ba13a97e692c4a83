#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/process.hpp"
#include "driver/deadline.hpp"
#include "driver/driver_log.hpp"
#include "driver/replay.hpp"
#include "protocol/channel.hpp"
#include "protocol/progress.hpp"

namespace retrace {

/// The Error for a worker or a tool that crashed or ran out of time.
class DriverLost : public Error {
 public:
  DriverLost(Replay::Outcome outcome, Place place, std::string cause)
      : Error(std::move(place), std::move(cause)), outcome_(outcome) {}

  Replay::Outcome outcome() const { return outcome_; }

 private:
  Replay::Outcome outcome_;
};

/// A running retrace-worker. It ends with this object, or with this process however that ends.
class WorkerProcess {
 public:
  /// Starts it. What it prints goes to `log`, which must outlive the object.
  WorkerProcess(const Environment& environment, DriverLog& log);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  /// Gives the driver a moment to store its shaders.
  ~WorkerProcess();

  /// A worker that is gone shows at the next receive().
  void send(const Json& header, const Image& image = {});
  /// Waits for the next packet. Throws DriverLost, with the call and the function, if the worker crashes or
  /// `deadline` passes; the worker is then gone. `while_waiting` is called a few times a second.
  void receive(Json& header, Image& image, const Deadline& deadline, const std::function<void()>& while_waiting = {});
  /// Sends a task and waits for its "done" packet, passing over others. Throws an Error if the task failed.
  Json ask(const Json& request, const Deadline& deadline);

  const Progress& progress() const { return progress_; }
  Strings thread_names() const;
  /// Closes the channel and waits a while for the worker to exit, so that its library writes out its logs.
  void let_exit();
  /// Begins to end the worker, unless it is still storing shaders. It waits for nothing.
  void dismiss();

 private:
  WorkerProcess(const Environment& environment, DriverLog& log, std::pair<Channel, Channel> ends);
  [[noreturn]] void report_end();
  [[noreturn]] void report_hang(const Deadline& deadline);

  DriverLog& log_;
  std::uint64_t log_start_;
  Progress progress_;
  std::optional<Channel> channel_;
  Process process_;
  bool killed_ = false;
};

}  // namespace retrace
