#pragma once

#include <optional>
#include <string>

#include "base/log_files.hpp"
#include "driver/driver_log.hpp"
#include "driver/machine.hpp"
#include "driver/worker.hpp"
#include "manifest/driver.hpp"
#include "protocol/devices.hpp"

namespace retrace {

/// The Error for a lane whose only fault is that the driver started no thread for it.
class NoDriverThread : public Error {
 public:
  using Error::Error;
};

/// A Driver that is ready to run: its machine, environment, device, helper process and log, and the proof that it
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
  Machine& machine() { return machine_; }
  /// A worker whose driver is held against the proof as soon as it has a context.
  std::unique_ptr<Worker> start_worker();
  /// One that is held against nothing, and so may be used by another thread. `changes` are made to its environment.
  std::unique_ptr<Worker> start_unproven_worker(Environment changes = {});
  DriverLog& log() { return log_; }
  /// The name of the chosen Vulkan device; empty where the backend uses none.
  const std::string& device() const { return device_; }
  /// About variables of the caller's that were ignored.
  Strings warnings() const;

  /// Starts a bare context in a worker of its own and proves the renderer. Throws an Error that says what to install
  /// if the driver does not start.
  DriverFacts identify(const Deadline& deadline);
  /// The same in the place of an outside tool, which cannot be given an EGL device.
  DriverFacts identify_for_tool(const Deadline& deadline);
  /// Throws unless the strings are those of the driver that was asked for.
  void prove_renderer(const DriverFacts& facts);
  /// After the work: throws unless threads, helper, log and validation layer show that the lane ran in its mode.
  void prove_mode();
  /// Throws the Error for a lane that did not run in its mode.
  [[noreturn]] void refuse(const std::string& reason) const;

  /// The helper starts with its es_arguments, since it takes a loaded driver to learn whether they are right. This
  /// asks, at most once and only while nothing has been proved, and starts the helper without them if the driver has no
  /// ES. Returns whether it did.
  bool drop_es_arguments();

  /// After an outside tool: adds the driver's own log files to the log. A worker sends them by itself.
  void collect_log_files();
  /// What helper and log tell about a failure, to end its message with. May be empty.
  std::string circumstances();

 private:
  /// Of the process that hosts the backend: the helper, if there is one.
  Environment& host_environment();
  void deliver_libraries();
  void expand_log_folder();
  void prepare_vulkan();
  void choose_egl_device();
  void start_helper();

  void prove_expected(const DriverFacts& facts) const;
  void prove_vulkan(const LogFindings& findings);
  void refuse_unwanted_software(const std::string& renderer) const;
  std::string refusal(const std::string& reason) const;
  void note_process(const ProcessFacts& process);
  std::optional<std::string> forbidden_line();

  Driver driver_;
  DriverLog log_;
  Machine machine_;
  DriverRequest request_;
  std::string device_;
  std::string egl_device_name_;
  bool software_is_wanted_ = false;
  Strings unseen_threads_;
  bool renderer_proven_ = false;
};

}  // namespace retrace
