#pragma once

#include <memory>
#include <optional>
#include <string>

#include "driver/deadline.hpp"
#include "driver/replay.hpp"

namespace retrace {

class DriverRun;

/// One replay, as a Replayer sees it: the job, the prepared driver, the time limit and the result so far.
class Session {
 public:
  /// Prepares the driver and brings the trace to it; the time limit starts after that. Both arguments must outlive the
  /// object.
  Session(const ReplayJob& job, Replay& result);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const ReplayJob& job() const { return job_; }
  Replay& result() { return result_; }
  DriverRun& driver() { return *driver_; }
  /// The name of the chosen Vulkan device; empty where the backend uses none.
  std::string device() const;
  const Deadline& deadline() const { return deadline_; }
  Seconds time_left() const { return deadline_.left(); }
  /// A private folder that goes away with the session.
  const fs::path& scratch();

  /// Runs an outside program in the driver's environment (which chooses the Vulkan device too), changed by
  /// launch.environment. Returns what it printed, which also goes to the log. Ends the replay if the program is
  /// missing (saying `install_hint`), exits with another status than 0, crashes or runs out of time.
  std::string run_tool(Launch launch, const std::string& install_hint);
  /// For a GL tool that cannot tell who answered: asks a bare context in the same environment, fills
  /// result().report.driver and holds it against the backend's proof.
  void identify_driver();
  /// Ends the replay with this outcome. Any other Error ends it as Outcome::error.
  [[noreturn]] void stop(Replay::Outcome outcome, const std::string& message);

 private:
  const ReplayJob& job_;
  Replay& result_;
  std::unique_ptr<DriverRun> driver_;
  Deadline deadline_;
  std::optional<TemporaryFolder> scratch_;
};

}  // namespace retrace
