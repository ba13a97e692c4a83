#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "tasks/supervisor.hpp"

int main() try {
  using namespace retrace;
  if (::isatty(STDIN_FILENO) != 0) fail("this program is started by retrace, and is of no use alone");
  // The protocol moves off the standard streams, so that nothing that is printed or started can disturb it.
  Channel host(Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)),
               Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)));
  ::dup2(Descriptor(::open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  supervise(host);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "retrace-worker: %s\n", error.what());
  return 2;
}
