#include "tasks/task_process.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "tasks/driver_process.hpp"

namespace retrace {
namespace {

bool is_full(const fs::path& folder) {
  std::error_code ignored;
  return !folder.empty() && fs::space(folder, ignored).available == 0;
}

/// A file that is mapped and gets no blocks, such as the index of Mesa's shader cache, ends a process with SIGBUS.
std::string full_disk_behind(ExitStatus status, const fs::path& log_folder) {
  if (is_full(log_folder)) return log_folder;
  if (status.signal != SIGBUS) return {};
  for (const char* name : {"MESA_SHADER_CACHE_DIR", "XDG_CACHE_HOME", "HOME", "TMPDIR"}) {
    if (std::string folder = environment_variable(name).value_or(""); is_full(folder)) return folder;
  }
  return {};
}

}  // namespace

TaskProcess::TaskProcess(HostLine& host, std::uint32_t stream, Start start, const ProcessGroup& group)
    : host_(host),
      stream_(stream),
      log_folder_(start.driver.log_folder),
      log_files_(log_folder_, [this](std::string_view text) { host_.send_log(stream_, text); }),
      output_(host, stream) {
  const Descriptor page(::memfd_create("progress", MFD_CLOEXEC));
  if (!page || ::ftruncate(page.get(), sizeof(ProgressPage)) != 0) fail_with_errno({}, "make shared memory");
  page_.reset(map_progress_page(page.get()), [](ProgressPage* mapped) { ::munmap(mapped, sizeof *mapped); });
  if (start.frame.prints_ir) {
    working_folder_.emplace();
    for (fs::path* path : {&start.replay.trace, &start.replay.plan_cache}) {
      if (!path->empty()) *path = fs::absolute(*path);
    }
  }
  const Environment environment = std::exchange(start.environment, {});
  auto [ours, theirs] = make_socket_pair();
  id_ = ::fork();
  if (id_ < 0) fail_with_errno({}, "start a process");
  if (id_ == 0) {
    if (::setpgid(0, group.id()) != 0) std::_Exit(EXIT_FAILURE);  // The worker is gone.
    become_driver_process({theirs.get(), page.get(), output_.inlet()}, environment,
                          working_folder_ ? working_folder_->path() : fs::path());
  }
  theirs = {};
  task_.emplace(std::move(ours)).send(std::move(start));
}

TaskProcess::~TaskProcess() {
  if (id_ < 0) return;
  ::kill(id_, SIGKILL);
  reap(id_);
}

void TaskProcess::add_descriptors(std::vector<pollfd>& entries) const {
  entries.push_back({output_.descriptor(), POLLIN});
  if (!task_->is_closed()) entries.push_back({task_->descriptor(), POLLIN});
}

bool TaskProcess::relay() {
  int status = 0;
  // A child of the driver may hold the channel open after the process has ended.
  if (::waitpid(id_, &status, WNOHANG) == id_) id_ = -1;
  relay_messages();
  output_.pass_on();
  if (id_ > 0) {
    send_progress();
    return true;
  }
  const Ended end = ending(status);  // Before the log files are removed, which frees their disk.
  log_files_.finish();
  host_.send(stream_, end);
  return false;
}

void TaskProcess::take(const Packet& packet) {
  if (packet.is<Stop>()) {
    ::kill(id_, SIGKILL);
    is_stopped_ = true;
  } else {
    task_->send(packet);
  }
}

void TaskProcess::relay_messages() {
  while (std::optional<Packet> packet = task_->receive(Seconds::zero())) {
    output_.pass_on();
    log_files_.collect();
    host_.send(stream_, std::move(*packet));
  }
}

void TaskProcess::send_progress() {
  const auto now = std::chrono::steady_clock::now();
  const std::uint64_t calls = page_->calls;
  if (now < next_progress_ || std::exchange(calls_told_, calls) == calls) return;
  next_progress_ = now + kProgressInterval;
  host_.send(stream_, Progress{calls - 1, page_->share_done});
}

Ended TaskProcess::ending(int wait_status) const {
  const ProgressPage& page = *page_;
  Ended end{.status = ExitStatus::of(wait_status),
            .own_function = literal_in(page, page.own_function),
            .optional_work = literal_in(page, page.optional_work)};
  if (page.calls > 0) end.call = page.calls - 1;
  if (const std::uint32_t index = page.function; end.call && index < ProgressPage::kFunctions)
    end.function.assign(page.names[index], ::strnlen(page.names[index], ProgressPage::kNameLength));
  end.is_own_crash = page.crashed_in_own_code;
  end.full_disk = full_disk_behind(end.status, log_folder_);
  return end;
}

}  // namespace retrace
