#pragma once

#include <atomic>
#include <optional>
#include <string_view>
#include <utility>

#include "protocol/channel.hpp"

namespace retrace {

/// The worker's end of the connection. While it lives, a timer's signal says Alive on it, whatever the worker waits
/// for, and ends the process if that goes on waiting after the host has gone. It is no thread because the worker forks.
class HostLine {
 public:
  /// There can be only one.
  explicit HostLine(Channel channel);
  HostLine(const HostLine&) = delete;
  HostLine& operator=(const HostLine&) = delete;
  ~HostLine();

  int descriptor() const { return channel_.descriptor(); }
  bool is_closed() const { return channel_.is_closed(); }
  /// The timer may cut the wait short.
  std::optional<Packet> receive(Seconds limit) { return channel_.receive(limit); }
  void send(std::uint32_t stream, Packet packet);
  void send(std::uint32_t stream, Message message) { send(stream, encode(std::move(message))); }
  void send_log(std::uint32_t stream, std::string_view text);

 private:
  /// Runs in the signal's handler, so it allocates nothing.
  void beat();

  Channel channel_;
  const Packet alive_ = encode(machine::Alive());
  std::atomic<bool> is_sending_ = false;
  int beats_without_host_ = 0;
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
