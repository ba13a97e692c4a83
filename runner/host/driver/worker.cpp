#include "driver/worker.hpp"

#include "base/own_programs.hpp"

namespace retrace {
namespace {

constexpr Seconds kStopLimit{60};

Place place_of(const Ended& end) { return {.call = end.call, .function = end.function}; }

}  // namespace

Worker::Worker(const Environment& environment, DriverRequest driver, DriverLog& log)
    : Worker(environment, std::move(driver), log, make_socket_pair()) {}

Worker::Worker(const Environment& environment, DriverRequest driver, DriverLog& log,
               std::pair<Descriptor, Descriptor> ends)
    : request_(std::move(driver)),
      log_(log),
      channel_(std::move(ends.first)),
      process_({.command = {find_own_program("retrace-worker")},
                .environment = environment,
                .log = log.inlet(),
                .stream = ends.second.get()}) {}

void Worker::start(Start task) {
  if (is_running_) stop();
  task.driver = request_;
  log_start_ = log_.size();
  is_running_ = true;
  send(std::move(task));
}

void Worker::send(Message message) {
  const std::lock_guard lock(sending_);
  channel_.send(std::move(message));
}

std::optional<Message> Worker::next(const Deadline& deadline) {
  while (!deadline.passed()) {
    std::optional<Message> message;
    try {
      if (std::optional<Packet> packet = channel_.receive(deadline.left())) message = decode(std::move(*packet));
    } catch (const Error& error) {
      fail("retrace-worker cannot be understood: {}", error.what());
    }
    if (channel_.is_closed()) {
      const std::optional<ExitStatus> status = process_.wait(kStopLimit);
      // From the whole log: a worker that cannot load may have said why before its first task was sent.
      fail("retrace-worker {}{}", status ? status->describe() : "hung up", log_.last_words());
    }
    if (!message) continue;
    if (const auto* log = std::get_if<Log>(&*message)) {
      log_.add({reinterpret_cast<const char*>(log->bytes.data()), log->bytes.size()});
      continue;
    }
    if (std::holds_alternative<Ended>(*message)) is_running_ = false;
    return message;
  }
  return std::nullopt;
}

Message Worker::receive(const Deadline& deadline) {
  while (std::optional<Message> message = next(deadline)) {
    if (const auto* progress = std::get_if<Progress>(&*message)) {
      if (on_progress) on_progress(*progress);
    } else if (const auto* seen = std::get_if<DriverSeen>(&*message)) {
      driver_ = seen->driver;
      if (on_driver) on_driver(*seen);
    } else if (const auto* end = std::get_if<Ended>(&*message)) {
      report_crash(*end, end->call ? "" : " before the first call");
    } else if (auto* failed = std::get_if<Failed>(&*message)) {
      if (failed->under_plan) throw TryAgain{failed->message};
      throw TaskFailed(std::move(*failed));
    } else {
      return std::move(*message);
    }
  }
  report_hang(deadline, "");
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
  for (const Deadline deadline(kStopLimit); std::optional<Message> message = next(deadline);) {
    if (auto* end = std::get_if<Ended>(&*message)) return std::move(*end);
  }
  return {};  // Not even a kill ends a process that is stuck in the kernel.
}

void Worker::report_crash(const Ended& end, std::string_view when) {
  const std::string how = fmt::format("its process {}{}", end.status.describe(), log_.last_words(log_start_));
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
