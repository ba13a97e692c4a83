#include "protocol/channel.hpp"

#include <endian.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <span>

namespace retrace {
namespace {

/// The kind, and the sizes of the fields and of the payload, all little-endian.
using Header = std::array<std::uint64_t, 3>;

constexpr std::uint64_t kLargestFields = std::uint64_t{1} << 30;
constexpr std::uint64_t kLargestPayload = kMaxImagePixels * 16;

/// Its length is the same in every version.
std::string greeting() { return fmt::format("retrace protocol {:04}\n", kProtocolVersion); }

bool write_all(int output, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    ssize_t count = ::send(output, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == ENOTSOCK) count = ::write(output, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace

std::pair<Descriptor, Descriptor> make_socket_pair() {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail_with_errno({}, "make a socket pair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Channel::Channel(Descriptor input, Descriptor output) : input_(std::move(input)), output_(std::move(output)) {
  const std::string line = greeting();
  write_all(output_.get(), std::as_bytes(std::span(line)));
  header_.resize(line.size());
}

Channel::Channel(Descriptor socket)
    : Channel(Descriptor(::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0)),
              Descriptor(::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0))) {}

bool Channel::send(const Packet& packet) {
  const Header header = {htole64(packet.kind), htole64(packet.fields.size()), htole64(packet.payload.size())};
  const auto write = [this](const auto& part) { return write_all(output_.get(), std::as_bytes(std::span(part))); };
  return write(header) && write(packet.fields) && write(packet.payload);
}

bool Channel::fill(std::vector<std::uint8_t>& buffer, std::chrono::steady_clock::time_point until) {
  while (filled_ < buffer.size()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - std::chrono::steady_clock::now());
    pollfd entry{.fd = input_.get(), .events = POLLIN};
    if (is_closed_ || ::poll(&entry, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0))) <= 0) return false;
    const ssize_t count = ::read(input_.get(), &buffer[filled_], buffer.size() - filled_);
    is_closed_ = count == 0 || (count < 0 && errno != EINTR);
    filled_ += std::max<ssize_t>(count, 0);
  }
  filled_ = 0;
  return true;
}

std::optional<Packet> Channel::receive(Seconds limit) {
  const auto until =
      std::chrono::steady_clock::now() + std::chrono::ceil<std::chrono::milliseconds>(std::min(limit, Seconds(3600)));
  if (part_ == Part::greeting && fill(header_, until)) {
    const std::string line(header_.begin(), header_.end());
    if (line != greeting()) fail("the other side began with '{}', and not with '{}'", trim(line), trim(greeting()));
    header_.resize(sizeof(Header));
    part_ = Part::header;
  }
  if (part_ == Part::header && fill(header_, until)) {
    Header header;
    std::memcpy(header.data(), header_.data(), sizeof header);
    if (le64toh(header[1]) > kLargestFields || le64toh(header[2]) > kLargestPayload) fail("a damaged message came");
    packet_.kind = le64toh(header[0]);
    packet_.fields.resize(le64toh(header[1]));
    packet_.payload.resize(le64toh(header[2]));
    part_ = Part::fields;
  }
  if (part_ == Part::fields && fill(packet_.fields, until)) part_ = Part::payload;
  if (part_ != Part::payload || !fill(packet_.payload, until)) return std::nullopt;
  part_ = Part::header;
  return std::exchange(packet_, {});
}

}  // namespace retrace
