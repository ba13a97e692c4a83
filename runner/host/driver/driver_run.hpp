#pragma once

#include <future>
#include <optional>
#include <string>

#include "driver/driver_log.hpp"
#include "driver/running_helper.hpp"
#include "driver/worker_process.hpp"
#include "manifest/driver.hpp"
#include "protocol/devices.hpp"

namespace retrace {

/// A Driver that is ready to run: its environment, Vulkan device, helper process and log, and the proof that it
/// answered. Processes that use it must end before it does.
///
///   DriverRun run(driver);
///   WorkerProcess worker(run.environment(), run.log());
///   worker.send({{"task", ...}, {"libraries", run.libraries()}});
///   ... run.prove_renderer(facts.renderer); run.note_threads(worker); ... run.prove_mode();
class DriverRun {
 public:
  /// May wait for its turn on the helper's socket. Throws an Error that says what to install where a part is missing.
  explicit DriverRun(Driver driver, const fs::path& log_file = {});

  const Driver& driver() const { return driver_; }
  /// For the worker and for outside tools.
  const Environment& environment() const { return driver_.environment; }
  Libraries libraries() const { return {driver_.egl_library, driver_.gl_library}; }
  DriverLog& log() { return log_; }
  /// The name of the chosen Vulkan device; empty where the backend uses none. Throws if there is no such device.
  std::string device() const;
  /// About variables of the caller's that were ignored.
  Strings warnings() const;

  /// Starts a bare context in a worker of its own and proves the renderer. Throws an Error that says what to install
  /// if the driver does not start.
  DriverFacts identify(const Deadline& deadline);
  /// Throws unless the string is one that the backend and the lane would give.
  void prove_renderer(const std::string& renderer);
  /// Looks for the lane's threads. Call it while the worker has a context.
  void note_threads(const WorkerProcess& worker);
  /// Whether the proof reads the log, which a library may write out only when its process exits.
  bool proves_by_log() const;
  /// After the work: throws unless threads, helper, log and validation layer show that the lane ran in its mode.
  void prove_mode();
  /// Throws the Error for a lane that did not run in its mode.
  [[noreturn]] void refuse(const std::string& reason) const;

  /// Adds what is new in the driver's own log files to the log.
  void collect_log_files();
  /// What helper and log tell about a failure, to end its message with. May be empty.
  std::string circumstances();

 private:
  void expand_log_folder();
  void prepare_vulkan();
  std::optional<std::string> forbidden_line();

  Driver driver_;
  DriverLog log_;
  std::optional<TemporaryFolder> folder_;
  fs::path log_folder_;
  std::map<fs::path, std::uintmax_t> collected_bytes_;
  std::shared_future<VulkanDevice> device_;
  std::optional<RunningHelper> helper_;
  Strings unseen_threads_;
  bool renderer_proven_ = false;
};

}  // namespace retrace
