#include "protocol/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <span>

#include "base/json.hpp"

namespace retrace {
namespace {

bool send_all(int socket, const void* data, std::size_t size) {
  for (const auto* next = static_cast<const char*>(data); size > 0;) {
    const ssize_t count = ::send(socket, next, size, MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

}  // namespace

std::pair<Channel, Channel> Channel::make_pair() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail_with_errno({}, "make a socket pair");
  return {Channel(Descriptor(ends[0])), Channel(Descriptor(ends[1]))};
}

bool Channel::send(const Json& header, const Image& image) {
  // CBOR, unlike JSON text, carries paths and logs that are not UTF-8 unchanged.
  const std::vector<std::uint8_t> encoded = Json::to_cbor(header);
  const Sizes sizes{static_cast<std::uint32_t>(encoded.size()), image.width, image.height, image.channels};
  return send_all(descriptor(), &sizes, sizeof sizes) && send_all(descriptor(), encoded.data(), encoded.size()) &&
         send_all(descriptor(), image.pixels.data(), image.pixels.size());
}

void Channel::make_room() {
  // The other end shares its memory with a driver, so its word is not taken on trust.
  const bool sound = sizes_.header > 0 && sizes_.header < (1U << 30) && sizes_.width >= 0 && sizes_.height >= 0 &&
                     std::int64_t{sizes_.width} * sizes_.height <= kMaxImagePixels &&
                     (sizes_.channels == 3 || sizes_.channels == 4);
  if (!sound) fail("the worker sent a damaged packet");
  header_.resize(sizes_.header);
  image_ = Image::blank(sizes_.width, sizes_.height, sizes_.channels);
}

Channel::Received Channel::receive(Json& header, Image& image, Seconds limit) {
  const auto start = std::chrono::steady_clock::now();
  while (true) {
    std::span<std::uint8_t> missing;
    if (received_ < sizeof sizes_) {
      missing = std::span(reinterpret_cast<std::uint8_t*>(&sizes_), sizeof sizes_).subspan(received_);
    } else if (const std::size_t body = received_ - sizeof sizes_; body < header_.size()) {
      missing = std::span(header_).subspan(body);
    } else {
      missing = std::span(image_.pixels).subspan(body - header_.size());
    }
    if (missing.empty()) break;

    const ssize_t count = ::recv(descriptor(), missing.data(), missing.size(), MSG_DONTWAIT);
    if (count > 0) {
      received_ += count;
      if (received_ == sizeof sizes_) make_room();
      continue;
    }
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) return Received::closed;
    const double left = Seconds(limit - (std::chrono::steady_clock::now() - start)).count();
    if (left <= 0) return Received::nothing_yet;
    pollfd entry{.fd = descriptor(), .events = POLLIN};
    ::poll(&entry, 1, static_cast<int>(std::min(left, 3600.0) * 1000) + 1);
  }
  received_ = 0;
  header = Json::from_cbor(header_, true, false);
  if (!header.is_object()) fail("the worker sent a damaged packet");
  image = std::move(image_);
  return Received::packet;
}

}  // namespace retrace
