#pragma once

#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "protocol/channel.hpp"

namespace retrace {

/// The worker's end of the connection.
class HostLine {
 public:
  explicit HostLine(Channel channel) : channel_(std::move(channel)) {}

  int descriptor() const { return channel_.descriptor(); }
  bool is_closed() const { return channel_.is_closed(); }
  std::optional<Packet> receive(Seconds limit) { return channel_.receive(limit); }
  /// False if the host is gone. Any thread may call it.
  bool send(std::uint32_t stream, Packet packet);
  bool send(std::uint32_t stream, Message message) { return send(stream, encode(std::move(message))); }
  void send_log(std::uint32_t stream, std::string_view text);

 private:
  Channel channel_;
  std::mutex sending_;
};

/// Says Alive while it lives. If the host goes and this object does not follow, as when the worker waits for a lock,
/// it calls `last_work` and ends the process.
class Heartbeat {
 public:
  Heartbeat(HostLine& host, std::function<void()> last_work);
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat() { end_.set_value(); }

 private:
  std::promise<void> end_;
  std::jthread thread_;
};

/// A pipe for what a process prints, which goes on to the host as Log.
class OutputPipe {
 public:
  OutputPipe(HostLine& host, std::uint32_t stream);

  int inlet() const { return ends_.second.get(); }
  /// For poll().
  int descriptor() const { return ends_.first.get(); }
  /// Sends what has come, without waiting.
  void pass_on();

 private:
  HostLine& host_;
  std::uint32_t stream_;
  std::pair<Descriptor, Descriptor> ends_ = make_pipe();
};

}  // namespace retrace
