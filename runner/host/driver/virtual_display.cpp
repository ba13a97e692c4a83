#include "driver/virtual_display.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace retrace {
namespace {

/// An Xauthority file with one random cookie, which holds for any display.
std::string new_authority() {
  std::string cookie(16, '\0');
  if (::getentropy(cookie.data(), cookie.size()) != 0) fail_with_errno({}, "make a cookie for Xvfb");
  const auto field = [](const std::string& text) { return std::string{'\0', static_cast<char>(text.size())} + text; };
  const std::string any_family = "\xff\xff";
  return any_family + field("") + field("") + field("MIT-MAGIC-COOKIE-1") + field(cookie);
}

/// The first line that comes through a pipe. Nothing if the pipe closes or stays silent for `limit`.
std::optional<std::string> line_from_pipe(const Descriptor& pipe, Seconds limit) {
  const int milliseconds = static_cast<int>(std::clamp(limit.count(), 0.0, 3600.0) * 1000);
  std::string line;
  while (true) {
    pollfd entry{.fd = pipe.get(), .events = POLLIN};
    const int ready = ::poll(&entry, 1, milliseconds);
    if (ready < 0 && errno == EINTR) continue;
    char byte = 0;
    if (ready <= 0 || ::read(pipe.get(), &byte, 1) != 1) return std::nullopt;
    if (byte == '\n') return line;
    line += byte;
  }
}

}  // namespace

bool has_display() { return environment_variable("DISPLAY") || environment_variable("WAYLAND_DISPLAY"); }

VirtualDisplay::VirtualDisplay(Seconds limit) {
  if (!find_program("Xvfb")) fail("there is no display, and no Xvfb to make one: install the package xvfb");
  const fs::path authority = folder_ / "authority";
  const fs::path log = folder_ / "log";
  write_file(authority, new_authority());

  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) fail_with_errno({}, "start Xvfb");
  const Descriptor answer(ends[0]);
  {
    const Descriptor servers_end(ends[1]);
    // Without -noreset, the server turns clients away for a moment each time that its last one leaves.
    server_.emplace(Launch{.command = {"Xvfb", "-displayfd", "3", "-nolisten", "tcp", "-noreset", "-auth", authority,
                                       "-screen", "0", "3840x2160x24"},
                           .log = log,
                           .descriptors = {servers_end.get()}});
  }
  const auto number = line_from_pipe(answer, limit);
  if (!number) fail("Xvfb did not start: {}", trim(read_file(log)));
  name_ = ":" + *number;
}

VirtualDisplay::~VirtualDisplay() {
  if (server_) server_->stop(Seconds(10));  // So that it removes its socket.
}

Environment VirtualDisplay::environment() const {
  return {{"DISPLAY", name_}, {"XAUTHORITY", folder_ / "authority"}, {"WAYLAND_DISPLAY", std::nullopt}};
}

}  // namespace retrace
