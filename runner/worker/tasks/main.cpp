#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "tasks/driver_process.hpp"
#include "tasks/supervisor.hpp"

int main(int argc, char** argv) try {
  using namespace retrace;
  if (argc == 2 && argv[1] == kDriverProcessArgument) run_driver_process();
  if (argc > 1 || ::isatty(STDIN_FILENO) != 0) {
    fail("this program is started by retrace, with no arguments and on no terminal; it speaks protocol {}",
         kProtocolVersion);
  }
  // The protocol moves off the standard streams, so that nothing that is printed or started can disturb it.
  Channel host(Descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)),
               Descriptor(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)));
  ::dup2(make_pipe().first.get(), STDIN_FILENO);  // A bare root has no /dev/null.
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  std::signal(SIGPIPE, SIG_IGN);
  // The cache lies there, and not every way to start a program sets the variable.
  if (const passwd* user = environment_variable("HOME") ? nullptr : ::getpwuid(::getuid())) {
    ::setenv("HOME", user->pw_dir, 1);
  }
  supervise(std::move(host));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "retrace-worker: %s\n", error.what());
  return 2;
}
