#include "machine/host_line.hpp"

#include <poll.h>
#include <sys/ioctl.h>

#include <cstdlib>

namespace retrace {

bool HostLine::send(std::uint32_t stream, Packet packet) {
  packet.stream = stream;
  const std::lock_guard lock(sending_);
  return channel_.send(packet);
}

void HostLine::send_log(std::uint32_t stream, std::string_view text) { send(stream, Log{{text.begin(), text.end()}}); }

Heartbeat::Heartbeat(HostLine& host, std::function<void()> last_work)
    : thread_([&host, last_work = std::move(last_work), end = end_.get_future()] {
        constexpr Seconds kInterval{0.5};
        constexpr Seconds kTimeToTidyUp{3};
        pollfd hang_up{.fd = host.descriptor(), .events = POLLRDHUP};
        while (end.wait_for(kInterval) == std::future_status::timeout) {
          if (::poll(&hang_up, 1, 0) <= 0 && host.send(kMachineStream, machine::Alive())) continue;
          if (end.wait_for(kTimeToTidyUp) == std::future_status::ready) return;
          last_work();
          std::_Exit(EXIT_SUCCESS);
        }
      }) {}

OutputPipe::OutputPipe(HostLine& host, std::uint32_t stream) : host_(host), stream_(stream) {}

void OutputPipe::pass_on() {
  int waiting = 0;
  if (::ioctl(descriptor(), FIONREAD, &waiting) != 0 || waiting <= 0) return;
  std::string bytes(waiting, '\0');
  bytes.resize(read_some(ends_.first, bytes.data(), bytes.size(), "a process's output"));
  host_.send_log(stream_, bytes);
}

}  // namespace retrace
