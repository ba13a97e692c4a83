#pragma once

#include <poll.h>

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "base/log_files.hpp"
#include "gl/progress_page.hpp"
#include "machine/host_line.hpp"

namespace retrace {

/// The process of one task, and the relay between it and the host. The process ends with the object.
class TaskProcess {
 public:
  /// How long a poll() may take while a task runs.
  static constexpr std::chrono::milliseconds kProgressInterval{200};

  /// `host` and `group` must outlive it.
  TaskProcess(HostLine& host, std::uint32_t stream, Start start, const ProcessGroup& group);
  TaskProcess(const TaskProcess&) = delete;
  TaskProcess& operator=(const TaskProcess&) = delete;
  ~TaskProcess();

  void add_descriptors(std::vector<pollfd>& entries) const;
  /// Whether its end is near, which no descriptor shows.
  bool is_ending() const { return is_stopped_ || task_->is_closed(); }
  /// Sends the host what has come, without waiting. Returns false once that was Ended.
  bool relay();
  /// A message of the host's.
  void take(const Packet& packet);

 private:
  void relay_messages();
  void send_progress();
  Ended ending(int wait_status) const;

  HostLine& host_;
  std::uint32_t stream_;
  fs::path log_folder_;
  LogFiles log_files_;
  OutputPipe output_;
  std::optional<TemporaryFolder> working_folder_;
  std::shared_ptr<const ProgressPage> page_;
  pid_t id_ = -1;  ///< Until it is reaped.
  std::optional<Channel> task_;
  bool is_stopped_ = false;
  std::uint64_t calls_told_ = 0;
  std::chrono::steady_clock::time_point next_progress_ = std::chrono::steady_clock::now() + kProgressInterval;
};

}  // namespace retrace
