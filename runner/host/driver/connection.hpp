#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "driver/deadline.hpp"
#include "driver/driver_log.hpp"
#include "protocol/channel.hpp"

namespace retrace {

/// The Error for a worker that is missing, cannot be understood, has gone, or has no room for its files. It is never
/// the driver's fault, and another device may do the work.
class WorkerLost : public Error {
 public:
  using Error::Error;
};

/// Set for a remote's command. If the worker has it too, then it has got this process's environment.
constexpr const char* kCallerVariable = "RETRACE_CALLER";

/// One retrace-worker, and the streams of messages to and from it. The worker ends with this object, or with this
/// process however that ends. Any thread may call the methods.
class Connection {
 public:
  /// Runs the command `remote`; if that is empty, our own worker. What the command and the helper print goes to `log`,
  /// which must outlive the object.
  Connection(std::string remote, DriverLog& log);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  const std::string& remote() const { return remote_; }
  /// How long a remote may be silent before it counts as lost: RETRACE_REMOTE_TIMEOUT, or a minute.
  Seconds silence_limit() const { return silence_limit_; }

  /// Its Log messages go to `log`, until it is closed.
  std::uint32_t open_stream(DriverLog& log);
  void close_stream(std::uint32_t stream);

  /// A worker that is gone shows at the next receive().
  void send(std::uint32_t stream, Message message);
  /// While it is held, no other thread sends.
  std::unique_lock<std::recursive_mutex> lock_sending() { return std::unique_lock(sending_); }
  /// The next message but for logs; nothing once the deadline has passed. Throws WorkerLost.
  std::optional<Message> receive(std::uint32_t stream, const Deadline& deadline);
  /// Throws the WorkerLost that names the remote.
  [[noreturn]] void lose(const std::string& cause) const;

 private:
  struct Inbox {
    DriverLog* log = nullptr;
    std::deque<Message> messages;
  };

  Connection(std::string remote, DriverLog& log, std::pair<Descriptor, Descriptor> ends);

  /// Sorts what comes into the inboxes. Returns why no more will come.
  std::string listen();
  void sort_in(std::uint32_t stream, Message message);
  std::string describe_end(const std::string& how) const;
  void end_with(std::string fault);

  std::string remote_;
  Seconds silence_limit_;
  DriverLog& log_;
  Channel channel_;
  std::optional<Process> process_;
  std::recursive_mutex sending_;
  bool has_answered_ = false;  ///< Only the listener uses it, like the next.
  std::optional<CallNumber> last_call_;

  std::mutex mutex_;  ///< Guards the next block.
  std::condition_variable changed_;
  std::map<std::uint32_t, Inbox> inboxes_;
  std::uint32_t last_stream_ = kMachineStream;
  bool is_closing_ = false;
  std::optional<std::string> fault_;

  std::jthread listener_;
};

}  // namespace retrace
