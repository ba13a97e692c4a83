#include "driver/worker_process.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/json.hpp"
#include "base/own_programs.hpp"

namespace retrace {
namespace {

constexpr Seconds kWorkerTick{0.2};
constexpr Seconds kExitGrace{10};
constexpr Seconds kShaderCacheGrace{0.1};

struct WorkerThread {
  std::string name;
  bool asleep = false;
};

std::vector<WorkerThread> threads_of(pid_t process) {
  std::vector<WorkerThread> threads;
  std::error_code error;
  for (fs::directory_iterator task(fmt::format("/proc/{}/task", process), error), end; !error && task != end;
       task.increment(error)) {
    try {
      const std::string status = read_file(task->path() / "stat");  // "ID (NAME) STATE ..."
      const std::size_t name = status.find('(') + 1;
      const std::size_t state = status.rfind(") ");
      if (state == std::string::npos) continue;
      threads.push_back({status.substr(name, state - name), status[state + 2] != 'R' && status[state + 2] != 'D'});
    } catch (const Error&) {
      continue;  // The thread has just ended.
    }
  }
  return threads;
}

/// Mesa stores compiled shaders from threads of its own. Ending them early would keep its cache cold.
bool is_storing_shaders(pid_t process) {
  return std::ranges::any_of(
      threads_of(process), [](const WorkerThread& thread) { return !thread.asleep && contains(thread.name, "disk$"); });
}

}  // namespace

WorkerProcess::WorkerProcess(const Environment& environment, DriverLog& log)
    : WorkerProcess(environment, log, Channel::make_pair()) {}

WorkerProcess::WorkerProcess(const Environment& environment, DriverLog& log, std::pair<Channel, Channel> ends)
    : log_(log),
      log_start_(log.size()),
      channel_(std::move(ends.first)),
      process_({.command = {find_own_program("retrace-worker")},
                .environment = environment,
                .log = log.inlet(),
                .descriptors = {ends.second.descriptor(), progress_.descriptor()}}) {}

WorkerProcess::~WorkerProcess() {
  if (killed_) return;
  const Deadline patience(kShaderCacheGrace);
  while (!process_.wait(Seconds::zero()) && is_storing_shaders(process_.id()) && !patience.passed()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void WorkerProcess::send(const Json& header, const Image& image) {
  if (channel_) channel_->send(header, image);
}

void WorkerProcess::receive(Json& header, Image& image, const Deadline& deadline,
                            const std::function<void()>& while_waiting) {
  while (channel_) {
    // A child of the driver may hold the channel open after the worker's end.
    const bool ended = process_.wait(Seconds::zero()).has_value();
    const auto received = channel_->receive(header, image, std::min(kWorkerTick, deadline.left()));
    if (received == Channel::Received::packet) return;
    if (received == Channel::Received::closed || ended) break;
    if (deadline.passed()) report_hang(deadline);
    if (while_waiting) while_waiting();
  }
  report_end();
}

Json WorkerProcess::ask(const Json& request, const Deadline& deadline) {
  send(request);
  Json answer;
  Image unused;
  while (true) {
    receive(answer, unused, deadline);
    const std::string type = answer.value("type", "");
    if (type == "done") return answer;
    if (type == "failed") fail("{}", answer.value("message", ""));
  }
}

void WorkerProcess::report_end() {
  channel_.reset();
  const std::optional<ExitStatus> status = process_.wait(kExitGrace);
  process_.stop(Seconds::zero());
  const Place place = progress_.place();
  throw DriverLost(Replay::Outcome::crash, place,
                   fmt::format("the driver crashed{}: its process {}{}", place.call ? "" : " before the first call",
                               status ? status->describe() : "stopped answering", log_.last_words(log_start_)));
}

void WorkerProcess::report_hang(const Deadline& deadline) {
  process_.stop(Seconds::zero());
  channel_.reset();
  const Place place = progress_.place();
  throw DriverLost(Replay::Outcome::timeout, place,
                   fmt::format("the time limit of {:g} s ran out{}", deadline.limit().count(),
                               place.call ? "" : " before the first call"));
}

Strings WorkerProcess::thread_names() const {
  Strings names;
  for (WorkerThread& thread : threads_of(process_.id())) names.push_back(std::move(thread.name));
  return names;
}

void WorkerProcess::let_exit() {
  channel_.reset();
  process_.wait(kExitGrace);
}

void WorkerProcess::dismiss() {
  if (process_.wait(Seconds::zero()) || is_storing_shaders(process_.id())) return;
  ::kill(process_.id(), SIGKILL);
  killed_ = true;
}

}  // namespace retrace
