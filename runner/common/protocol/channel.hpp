#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/files.hpp"
#include "protocol/messages.hpp"

namespace retrace {

/// Carries packets over a plain byte stream. Each side first sends a line with the protocol's version.
class Channel {
 public:
  /// They may be pipes, or the same socket twice.
  Channel(Descriptor input, Descriptor output);
  /// Over one end of a socket.
  explicit Channel(Descriptor socket);

  /// For poll().
  int descriptor() const { return input_.get(); }
  /// False if the other side is gone.
  bool send(const Packet& packet);
  bool send(Message message) { return send(encode(std::move(message))); }
  /// Waits up to `limit`. A packet that has arrived in part is continued by the next call. Throws an Error if the
  /// other side speaks something else.
  std::optional<Packet> receive(Seconds limit);
  /// Whether receive() has met the end of the stream.
  bool is_closed() const { return is_closed_; }

 private:
  enum class Part { greeting, header, fields, payload };

  bool fill(std::vector<std::uint8_t>& buffer, std::chrono::steady_clock::time_point until);

  Descriptor input_;
  Descriptor output_;
  bool is_closed_ = false;
  Part part_ = Part::greeting;
  std::size_t filled_ = 0;
  std::vector<std::uint8_t> header_;
  Packet packet_;
};

/// Two connected sockets, which are closed in a program that is started.
std::pair<Descriptor, Descriptor> make_socket_pair();

}  // namespace retrace
