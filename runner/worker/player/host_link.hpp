#pragma once

#include "gl/context.hpp"
#include "protocol/channel.hpp"

namespace retrace {

/// The host, as the driver's process sees it.
class HostLink {
 public:
  explicit HostLink(Channel channel) : channel_(std::move(channel)) {}

  void send(Message message);
  /// Waits for the next message. Throws an Error once the host is gone.
  Message receive();
  /// Whether receive() would not have to wait.
  bool has_spoken();

  /// Tells who answered, at the first context.
  void announce(const Context& context);
  const DriverFacts& driver() const { return driver_; }
  /// Sends DriverSeen again, as the process is now, if there has been a context.
  void describe_process();
  /// Ends a task.
  void finish(ReplayReport report = {});

 private:
  Channel channel_;
  std::optional<Packet> waiting_;
  DriverFacts driver_;
  Strings extensions_;
};

}  // namespace retrace
