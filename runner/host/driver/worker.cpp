#include "driver/worker.hpp"

#include <algorithm>

#include "driver/driver_environment.hpp"

namespace retrace {
namespace {

constexpr Seconds kStopLimit{60};

Place place_of(const Ended& end) { return {.call = end.call, .function = end.function}; }

}  // namespace

Worker::Worker(Machine& machine, Environment environment, DriverRequest driver, DriverLog& log)
    : machine_(machine),
      environment_(std::move(environment)),
      request_(std::move(driver)),
      log_(log),
      stream_(machine.connection().open_stream(log)) {
  std::erase_if(environment_, [&](const auto& variable) {
    return variable.second && variable.second == value_in(machine.environment(), variable.first);
  });
}

Worker::~Worker() {
  machine_.connection().close_stream(stream_);
  if (is_running_) send(Stop());
}

void Worker::start(Start task) {
  if (is_running_) stop();
  task_ = task;
  images_ = 0;
  machine_.deliver(task.replay);
  task.driver = request_;
  task.environment = environment_;
  log_start_ = log_.size();
  is_running_ = true;
  send(std::move(task));
}

void Worker::send(Message message) { machine_.connection().send(stream_, std::move(message)); }

std::optional<Message> Worker::next(const Deadline& deadline) {
  if (deadline.passed()) return std::nullopt;
  std::optional<Message> message = machine_.connection().receive(stream_, deadline);
  if (const Ended* end = message ? std::get_if<Ended>(&*message) : nullptr) {
    is_running_ = false;
    if (!end->full_disk.empty())
      machine_.connection().lose(
          fmt::format("the disk of {} is full: no space is left for the driver's files", end->full_disk));
  }
  return message;
}

Message Worker::receive(const Deadline& deadline) {
  while (true) {
    try {
      return receive_once(deadline);
    } catch (const WorkerLost&) {
      throw;
    } catch (const Error&) {
      if (deadline.passed() || !mend || !mend()) throw;
    }
    start(task_);
  }
}

Message Worker::receive_once(const Deadline& deadline) {
  while (std::optional<Message> message = next(deadline)) {
    if (const auto* progress = std::get_if<Progress>(&*message)) {
      if (on_progress) on_progress(*progress);
    } else if (const auto* seen = std::get_if<DriverSeen>(&*message)) {
      driver_ = seen->driver;
      if (on_driver) on_driver(*seen);
    } else if (const auto* end = std::get_if<Ended>(&*message)) {
      report_crash(*end, end->call ? "" : " before the first call");
    } else if (auto* failed = std::get_if<Failed>(&*message)) {
      failed->message = machine_.with_own_paths(std::move(failed->message));
      if (failed->under_plan) throw TryAgain{failed->message};
      throw TaskFailed(std::move(*failed));
    } else {
      count_images(*message);
      return std::move(*message);
    }
  }
  report_hang(deadline, "");
}

void Worker::count_images(const Message& message) {
  constexpr std::size_t kMostAttachments = 1 << 16;
  if (task_.task != Start::Task::pictures || std::holds_alternative<Done>(message)) return;
  const ReplayTask& task = task_.replay;
  const std::size_t pictures = std::max<std::size_t>(task.calls.size(), 1);
  if (++images_ <= pictures + task.contents.size() + (task.dump_after ? kMostAttachments : 0)) return;
  machine_.connection().lose("retrace-worker sent more pictures than were asked for");
}

void Worker::await_shutdown(const Deadline& deadline) {
  constexpr std::string_view kWhen = " while it shut down, after the last call";
  while (std::optional<Message> message = next(deadline)) {
    const auto* end = std::get_if<Ended>(&*message);
    if (end != nullptr && end->status.succeeded()) return;
    if (end != nullptr) report_crash({end->status}, kWhen);
  }
  report_hang(deadline, " while the driver shut down");
}

Ended Worker::stop() {
  send(Stop());
  // The limit outlasts a dead line, which is no hang of the driver.
  for (const Deadline deadline(kStopLimit + machine_.connection().silence_limit());
       std::optional<Message> message = next(deadline);) {
    if (auto* end = std::get_if<Ended>(&*message)) return std::move(*end);
  }
  return {};  // Not even a kill ends a process that is stuck in the kernel.
}

void Worker::report_crash(const Ended& end, std::string_view when) {
  const std::string how = fmt::format("its process {}{}", end.status.describe(), log_.last_words(log_start_));
  if (end.is_own_crash) fail_at(place_of(end), "retrace itself crashed, and not the driver: {}", how);
  if (end.own_function.empty()) {
    throw DriverLost(Replay::Outcome::crash, place_of(end), fmt::format("the driver crashed{}: {}", when, how));
  }
  const std::string cause =
      fmt::format("the driver crashed in {}, a call of retrace's own and not of the trace: {}", end.own_function, how);
  if (!end.optional_work.empty() && request_.unusable.emplace(end.optional_work, cause).second) throw TryAgain();
  throw DriverLost(Replay::Outcome::crash, place_of(end), cause);
}

void Worker::report_hang(const Deadline& deadline, std::string_view when) {
  const Ended end = stop();
  std::string cause = fmt::format("the time limit of {:g} s ran out{}", deadline.limit().count(), when);
  if (when.empty() && !end.call) cause += " before the first call";
  if (!end.own_function.empty()) cause += fmt::format(" in {}, a call of retrace's own", end.own_function);
  throw DriverLost(Replay::Outcome::timeout, when.empty() ? place_of(end) : Place(), cause);
}

}  // namespace retrace
