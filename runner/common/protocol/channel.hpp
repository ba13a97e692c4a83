#pragma once

#include <utility>

#include "base/files.hpp"
#include "base/image.hpp"
#include "base/json_fwd.hpp"
#include "base/process.hpp"

namespace retrace {

/// The descriptors on which retrace-worker finds its Channel and its Progress.
constexpr int kChannelDescriptor = 3;
constexpr int kProgressDescriptor = 4;

/// One end of a socket that carries packets: a JSON object and, where there is one, an image.
class Channel {
 public:
  enum class Received { packet, closed, nothing_yet };

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
  static std::pair<Channel, Channel> make_pair();

  int descriptor() const { return socket_.get(); }
  /// False if the other end is gone.
  bool send(const Json& header, const Image& image = {});
  /// Waits up to `limit`. A packet that has arrived in part is continued by the next call.
  Received receive(Json& header, Image& image, Seconds limit);

 private:
  struct Sizes {
    std::uint32_t header = 0;
    std::int32_t width = 0;
    std::int32_t height = 0;
    std::int32_t channels = 0;
  };

  void make_room();

  Descriptor socket_;
  Sizes sizes_;
  std::vector<std::uint8_t> header_;
  Image image_;
  std::size_t received_ = 0;
};

}  // namespace retrace
