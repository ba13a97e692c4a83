#pragma once

#include <future>
#include <optional>
#include <string>

#include "base/log_files.hpp"
#include "driver/driver_log.hpp"
#include "driver/running_helper.hpp"
#include "driver/worker.hpp"
#include "manifest/driver.hpp"
#include "protocol/devices.hpp"

namespace retrace {

/// A Driver that is ready to run: its environment, Vulkan device, helper process and log, and the proof that it
/// answered. Processes that use it must end before it does.
///
///   DriverRun run(driver);
///   const auto worker = run.start_worker();
///   ... run.prove_mode();
class DriverRun {
 public:
  /// May wait for its turn on the helper's socket. Throws an Error that says what to install where a part is missing.
  explicit DriverRun(Driver driver, const fs::path& log_file = {});

  const Driver& driver() const { return driver_; }
  /// For the worker and for outside tools.
  const Environment& environment() const { return driver_.environment; }
  DriverRequest request() const;
  /// A worker whose driver is held against the proof as soon as it has a context.
  std::unique_ptr<Worker> start_worker();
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
  /// After the work: throws unless threads, helper, log and validation layer show that the lane ran in its mode.
  void prove_mode();
  /// Throws the Error for a lane that did not run in its mode.
  [[noreturn]] void refuse(const std::string& reason) const;

  /// After an outside tool: adds the driver's own log files to the log. A worker sends them by itself.
  void collect_log_files();
  /// What helper and log tell about a failure, to end its message with. May be empty.
  std::string circumstances();

 private:
  void expand_log_folder();
  void prepare_vulkan();
  void note_process(const ProcessFacts& process);
  std::optional<std::string> forbidden_line();

  Driver driver_;
  DriverLog log_;
  std::optional<TemporaryFolder> folder_;
  fs::path log_folder_;
  std::shared_future<VulkanDevice> device_;
  std::optional<RunningHelper> helper_;
  Strings unseen_threads_;
  bool renderer_proven_ = false;
};

}  // namespace retrace
