#include "tasks/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "base/log_files.hpp"
#include "gl/progress_page.hpp"
#include "tasks/tasks.hpp"

namespace retrace {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{200};

void move_to(const fs::path& folder, Start& start) {
  for (fs::path* path : {&start.replay.trace, &start.replay.plan_cache}) {
    if (!path->empty()) *path = fs::absolute(*path);
  }
  fs::current_path(folder);
}

[[noreturn]] void become_driver_process(const Start& start, Descriptor socket, const Descriptor& output) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(output.get(), STDOUT_FILENO);
  ::dup2(output.get(), STDERR_FILENO);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // What the driver prints must be in the log before our next message.
  try {
    HostLink host{Channel(std::move(socket))};
    run_task(host, start);
  } catch (const std::exception&) {
    std::_Exit(EXIT_FAILURE);  // No one is left to hear of it.
  }
  std::exit(EXIT_SUCCESS);  // The driver's own clean-up is under test too.
}

/// The process of one task, and the relay between it and the host.
class TaskProcess {
 public:
  /// `host` must outlive it.
  TaskProcess(Channel& host, Start start)
      : host_(host), log_files_(start.driver.log_folder, [this](std::string_view text) { send_log(text); }) {
    new (&progress_page()) ProgressPage;
    auto [ours, theirs] = make_socket_pair();
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) fail_with_errno({}, "make a pipe for the log");
    output_ = Descriptor(ends[0]);
    output_inlet_ = Descriptor(ends[1]);
    if (start.frame.prints_ir) working_folder_.emplace();
    id_ = ::fork();
    if (id_ < 0) fail_with_errno({}, "start a process");
    if (id_ == 0) {
      { const Channel not_for_the_driver = std::move(host); }
      ours = {};
      if (working_folder_) move_to(working_folder_->path(), start);
      become_driver_process(start, std::move(theirs), output_inlet_);
    }
    task_.emplace(std::move(ours));
  }

  /// Returns when the process has ended.
  void relay() {
    int status = 0;
    // A child of the driver may hold the channel open after the process has ended.
    while (::waitpid(id_, &status, is_ending_ ? 0 : WNOHANG) != id_) {
      pollfd entries[] = {{host_.descriptor(), POLLIN},
                          {output_.get(), POLLIN},
                          {task_->is_closed() ? -1 : task_->descriptor(), POLLIN}};
      ::poll(entries, std::size(entries), task_->is_closed() ? 1 : static_cast<int>(kProgressInterval.count()));
      send_output();
      relay_from_task();
      relay_from_host();
      send_progress();
    }
    relay_from_task();
    send_output();
    log_files_.finish();
    host_.send(ending(status));
  }

 private:
  void send_log(std::string_view text) { host_.send(Log{{text.begin(), text.end()}}); }

  void send_output() {
    int waiting = 0;
    if (::ioctl(output_.get(), FIONREAD, &waiting) != 0 || waiting <= 0) return;
    std::string bytes(waiting, '\0');
    bytes.resize(read_some(output_, bytes.data(), bytes.size(), "the driver's output"));
    send_log(bytes);
  }

  void relay_from_task() {
    while (const std::optional<Packet> packet = task_->receive(Seconds::zero())) {
      send_output();
      log_files_.collect();
      host_.send(*packet);
    }
  }

  void relay_from_host() {
    const std::optional<Packet> packet = host_.receive(Seconds::zero());
    if (host_.is_closed() || (packet && packet->is<Stop>())) {
      ::kill(id_, SIGKILL);
      is_ending_ = true;
    } else if (packet) {
      task_->send(*packet);
    }
  }

  void send_progress() {
    const auto now = std::chrono::steady_clock::now();
    const std::uint64_t calls = progress_page().calls;
    if (now < next_progress_ || std::exchange(calls_told_, calls) == calls) return;
    next_progress_ = now + kProgressInterval;
    host_.send(Progress{calls - 1, progress_page().share_done});
  }

  static Ended ending(int wait_status) {
    const ProgressPage& page = progress_page();
    const auto text = [](const char* literal) { return literal == nullptr ? "" : literal; };
    Ended end{.status = ExitStatus::of(wait_status),
              .own_function = text(page.own_function),
              .optional_work = text(page.optional_work)};
    if (page.calls > 0) end.call = page.calls - 1;
    if (const std::uint32_t index = page.function; end.call && index < ProgressPage::kFunctions)
      end.function.assign(page.names[index], ::strnlen(page.names[index], ProgressPage::kNameLength));
    return end;
  }

  Channel& host_;
  LogFiles log_files_;
  std::optional<TemporaryFolder> working_folder_;
  Descriptor output_;
  Descriptor output_inlet_;
  pid_t id_ = -1;
  std::optional<Channel> task_;
  bool is_ending_ = false;
  std::uint64_t calls_told_ = 0;
  std::chrono::steady_clock::time_point next_progress_ = std::chrono::steady_clock::now() + kProgressInterval;
};

}  // namespace

void supervise(Channel& host) {
  while (!host.is_closed()) {
    // Anything but a Start was meant for a process that has ended.
    if (std::optional<Packet> packet = host.receive(Seconds(3600)); packet && packet->is<Start>()) {
      TaskProcess(host, std::get<Start>(decode(std::move(*packet)))).relay();
    }
  }
}

}  // namespace retrace
