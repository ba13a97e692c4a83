#include "driver/connection.hpp"

#include <sys/socket.h>

#include <algorithm>

#include "base/own_programs.hpp"
#include "manifest/remote.hpp"
#include "protocol/checks.hpp"

namespace retrace {
namespace {

/// With more, the worker has to wait.
constexpr std::size_t kMostWaitingMessages = 16;
/// For a worker to tidy up, and for its command to end.
constexpr Seconds kEndLimit{5};

Seconds silence_limit_from_environment() {
  const std::string text = environment_variable("RETRACE_REMOTE_TIMEOUT").value_or("60");
  const std::optional<double> seconds = parse_number(text);
  if (!seconds || *seconds < 1) fail("RETRACE_REMOTE_TIMEOUT is '{}', which is not 1 or more seconds", text);
  return Seconds(*seconds);
}

}  // namespace

Connection::Connection(std::string remote, DriverLog& log) : Connection(std::move(remote), log, make_socket_pair()) {}

Connection::Connection(std::string remote, DriverLog& log, std::pair<Descriptor, Descriptor> ends)
    : remote_(std::move(remote)),
      silence_limit_(silence_limit_from_environment()),
      log_(log),
      channel_(std::move(ends.first)),
      inboxes_({{kMachineStream, {&log}}}) {
  Launch launch{.output = log.inlet(), .stream = ends.second.get()};
  if (remote_.empty()) {
    launch.command = {find_own_program("retrace-worker")};
  } else {
    launch.command = words_of_remote(remote_);
    launch.environment[kCallerVariable] = "1";
  }
  try {
    process_.emplace(launch);
  } catch (const Error& error) {
    lose(error.what());
  }
  listener_ = std::jthread([this] { end_with(listen()); });
}

Connection::~Connection() {
  std::unique_lock lock(mutex_);
  is_closing_ = true;
  changed_.notify_all();
  ::shutdown(channel_.descriptor(), SHUT_WR);
  changed_.wait_for(lock, kEndLimit, [this] { return fault_.has_value(); });
  ::shutdown(channel_.descriptor(), SHUT_RDWR);
}

std::uint32_t Connection::open_stream(DriverLog& log) {
  const std::lock_guard lock(mutex_);
  inboxes_[++last_stream_].log = &log;
  return last_stream_;
}

void Connection::close_stream(std::uint32_t stream) {
  const std::lock_guard lock(mutex_);
  inboxes_.erase(stream);
  changed_.notify_all();
}

void Connection::send(std::uint32_t stream, Message message) {
  Packet packet = encode(std::move(message));
  packet.stream = stream;
  const auto lock = lock_sending();
  channel_.send(packet);
}

std::optional<Message> Connection::receive(std::uint32_t stream, const Deadline& deadline) {
  std::unique_lock lock(mutex_);
  std::deque<Message>& messages = inboxes_.at(stream).messages;
  while (messages.empty()) {
    if (fault_) lose(*fault_);
    if (deadline.passed()) return std::nullopt;
    changed_.wait_for(lock, std::min(deadline.left(), Seconds(3600)));
  }
  Message message = std::move(messages.front());
  messages.pop_front();
  changed_.notify_all();
  return message;
}

void Connection::lose(const std::string& cause) const {
  throw WorkerLost({}, remote_.empty() ? cause : fmt::format("the remote `{}`: {}", remote_, cause));
}

std::string Connection::listen() try {
  while (!channel_.is_closed()) {
    if (std::optional<Packet> packet = channel_.receive(Seconds(0.5))) {
      const std::uint32_t stream = packet->stream;
      sort_in(stream, decode_reply(std::move(*packet)));
      has_answered_ = true;
    } else if (!remote_.empty() && channel_.silence() > silence_limit_) {
      return describe_end(fmt::format("nothing came for {:g} s (RETRACE_REMOTE_TIMEOUT){}", silence_limit_.count(),
                                      has_answered_ ? "" : "; the command must not ask for a password"));
    }
  }
  if (const std::lock_guard lock(mutex_); is_closing_) return {};
  const std::optional<ExitStatus> status = process_->wait(kEndLimit);
  return describe_end(
      fmt::format("{} {}", remote_.empty() ? "it" : "the command", status ? status->describe() : "hung up"));
} catch (const std::exception& error) {
  return fmt::format("retrace-worker cannot be understood: {}", error.what());
}

void Connection::sort_in(std::uint32_t stream, Message message) {
  if (std::holds_alternative<machine::Alive>(message)) return;
  if (const auto* progress = std::get_if<Progress>(&message)) last_call_ = progress->call;
  std::unique_lock lock(mutex_);
  const auto is_wanted = [&] { return !is_closing_ && inboxes_.contains(stream); };
  const auto has_room = [&] { return !is_wanted() || inboxes_.at(stream).messages.size() < kMostWaitingMessages; };
  if (stream == kMachineStream && !has_room()) fail("it answers what was not asked");
  changed_.wait(lock, has_room);
  if (!is_wanted()) return;
  Inbox& inbox = inboxes_.at(stream);
  if (const auto* log = std::get_if<Log>(&message)) {
    inbox.log->add({reinterpret_cast<const char*>(log->bytes.data()), log->bytes.size()});
  } else {
    inbox.messages.push_back(std::move(message));
    changed_.notify_all();
  }
}

std::string Connection::describe_end(const std::string& how) const {
  const std::string when = last_call_ ? fmt::format(" after call {}", *last_call_) : "";
  return fmt::format("{}: {}{}",
                     has_answered_ ? "the connection to retrace-worker was lost" + when : "no retrace-worker answered",
                     how, log_.last_words());
}

void Connection::end_with(std::string fault) {
  ::shutdown(channel_.descriptor(), SHUT_RDWR);  // Frees a thread that is sending into a dead line.
  const std::lock_guard lock(mutex_);
  fault_ = std::move(fault);
  changed_.notify_all();
}

}  // namespace retrace
