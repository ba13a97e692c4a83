#include "machine/host_line.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/time.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

namespace retrace {
namespace {

constexpr timeval kBeatInterval{.tv_usec = 500'000};
constexpr int kBeatsToTidyUp = 6;

HostLine* beating_line = nullptr;

}  // namespace

HostLine::HostLine(Channel channel) : channel_(std::move(channel)) {
  beating_line = this;
  struct sigaction action {};
  action.sa_handler = [](int) { beating_line->beat(); };
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGALRM, &action, nullptr);
  const itimerval timer{kBeatInterval, kBeatInterval};
  ::setitimer(ITIMER_REAL, &timer, nullptr);
}

HostLine::~HostLine() { std::signal(SIGALRM, SIG_IGN); }

void HostLine::send(std::uint32_t stream, Packet packet) {
  packet.stream = stream;
  is_sending_ = true;
  channel_.send(packet);
  is_sending_ = false;
}

void HostLine::send_log(std::uint32_t stream, std::string_view text) { send(stream, Log{{text.begin(), text.end()}}); }

void HostLine::beat() {
  const int interrupted_error = errno;
  pollfd hang_up{.fd = descriptor(), .events = POLLRDHUP};
  const bool is_gone = ::poll(&hang_up, 1, 0) > 0 || (!is_sending_ && !channel_.send(alive_));
  if (is_gone && ++beats_without_host_ > kBeatsToTidyUp) std::_Exit(EXIT_SUCCESS);
  errno = interrupted_error;
}

OutputPipe::OutputPipe(HostLine& host, std::uint32_t stream) : host_(host), stream_(stream) {}

void OutputPipe::pass_on() {
  int waiting = 0;
  if (::ioctl(descriptor(), FIONREAD, &waiting) != 0 || waiting <= 0) return;
  std::string bytes(waiting, '\0');
  bytes.resize(read_some(ends_.first, bytes.data(), bytes.size(), "a process's output"));
  host_.send_log(stream_, bytes);
}

}  // namespace retrace
