#include "protocol/channel.hpp"

#include <endian.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <span>

namespace retrace {
namespace {

/// The stream and the kind in one word, and the sizes of the fields and of the payload, all little-endian.
using Header = std::array<std::uint64_t, 3>;

constexpr std::uint64_t kLargestFields = std::uint64_t{64} << 20;
constexpr std::uint64_t kLargestPayload = kMaxImagePixels * 16;
constexpr std::size_t kFirstAllocation = std::size_t{32} << 20;
constexpr std::string_view kGreetingStart = "retrace protocol ";

/// Its length is the same in every version.
std::string greeting() { return fmt::format("{}{:04}\n", kGreetingStart, kProtocolVersion); }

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
}

Channel::Channel(Descriptor socket)
    : Channel(Descriptor(::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0)),
              Descriptor(::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0))) {}

bool Channel::send(const Packet& packet) {
  const Header header = {htole64(std::uint64_t{packet.stream} << 32 | packet.kind), htole64(packet.fields.size()),
                         htole64(packet.payload.size())};
  const auto write = [this](const auto& part) { return write_all(output_.get(), std::as_bytes(std::span(part))); };
  return write(header) && write(packet.fields) && write(packet.payload);
}

bool Channel::fill(std::vector<std::uint8_t>& buffer, std::size_t size, std::chrono::steady_clock::time_point until) {
  while (filled_ < size) {
    if (filled_ == buffer.size()) buffer.resize(std::min(size, std::max(kFirstAllocation, 2 * filled_)));
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - std::chrono::steady_clock::now());
    pollfd entry{.fd = input_.get(), .events = POLLIN};
    if (is_closed_ || ::poll(&entry, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0))) <= 0) return false;
    const ssize_t count = ::read(input_.get(), &buffer[filled_], buffer.size() - filled_);
    is_closed_ = count == 0 || (count < 0 && errno != EINTR);
    filled_ += std::max<ssize_t>(count, 0);
    last_heard_ = std::chrono::steady_clock::now();
  }
  filled_ = 0;
  return true;
}

bool Channel::read_greeting(std::chrono::steady_clock::time_point until) {
  const std::string expected = greeting();
  const bool is_whole = fill(header_, expected.size(), until);
  std::string text(header_.begin(), is_whole ? header_.end() : header_.begin() + static_cast<std::ptrdiff_t>(filled_));
  if (expected.starts_with(text)) return is_whole;
  if (text.starts_with(kGreetingStart)) {
    fail("the other side is of another version: it began with '{}', and not with '{}'; build both from one release",
         trim(text), trim(expected));
  }
  std::vector<std::uint8_t> more;
  filled_ = 0;
  fill(more, 60, std::chrono::steady_clock::now());
  text.append(more.begin(), more.end());
  text = trim(text.substr(0, std::min(text.find(kGreetingStart), text.find('\0'))));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isprint(letter) == 0; }, ' ');
  fail(
      "the other side began with '{}', and not with '{}'; nothing else, such as a login banner, may be written to "
      "standard output",
      text, trim(expected));
}

std::optional<Packet> Channel::receive(Seconds limit) {
  const auto until =
      std::chrono::steady_clock::now() + std::chrono::ceil<std::chrono::milliseconds>(std::min(limit, Seconds(3600)));
  if (part_ == Part::greeting && read_greeting(until)) {
    header_.clear();
    part_ = Part::header;
  }
  if (part_ == Part::header && fill(header_, sizeof(Header), until)) {
    Header header;
    std::memcpy(header.data(), header_.data(), sizeof header);
    packet_.kind = static_cast<std::uint32_t>(le64toh(header[0]));
    packet_.stream = static_cast<std::uint32_t>(le64toh(header[0]) >> 32);
    fields_size_ = le64toh(header[1]);
    payload_size_ = le64toh(header[2]);
    if (fields_size_ > kLargestFields || payload_size_ > kLargestPayload)
      fail("a damaged message came: it is too large");
    part_ = Part::fields;
  }
  if (part_ == Part::fields && fill(packet_.fields, fields_size_, until)) part_ = Part::payload;
  if (part_ != Part::payload || !fill(packet_.payload, payload_size_, until)) return std::nullopt;
  part_ = Part::header;
  return std::exchange(packet_, {});
}

}  // namespace retrace
