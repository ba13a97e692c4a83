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
  /// Since the last byte came, or else since the object was made.
  Seconds silence() const { return std::chrono::steady_clock::now() - last_heard_; }

 private:
  enum class Part { greeting, header, fields, payload };

  /// Reads on until `buffer` holds `size` bytes. It grows as they come, so a false size takes little memory.
  bool fill(std::vector<std::uint8_t>& buffer, std::size_t size, std::chrono::steady_clock::time_point until);
  bool read_greeting(std::chrono::steady_clock::time_point until);

  Descriptor input_;
  Descriptor output_;
  bool is_closed_ = false;
  Part part_ = Part::greeting;
  std::size_t filled_ = 0;
  std::vector<std::uint8_t> header_;
  std::uint64_t fields_size_ = 0;
  std::uint64_t payload_size_ = 0;
  Packet packet_;
  std::chrono::steady_clock::time_point last_heard_ = std::chrono::steady_clock::now();
};

/// Two connected sockets, which are closed in a program that is started.
std::pair<Descriptor, Descriptor> make_socket_pair();

}  // namespace retrace
