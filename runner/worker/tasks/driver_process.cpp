#include "tasks/driver_process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/elf.hpp"
#include "tasks/tasks.hpp"
#include "window/code_owner.hpp"

namespace retrace {
namespace {

constexpr int kSocketDescriptor = 3;
constexpr char kLandmark[] = "landmark";

/// The dynamic loader, the C library and the sanitizers read these when a program starts.
bool is_read_at_start(std::string_view name) {
  return name.starts_with("LD_") || name.starts_with("GLIBC_") || name.starts_with("MALLOC_") ||
         name.ends_with("SAN_OPTIONS");
}

/// Returns whether the program must start again for the changes to take effect. It is avoided where it can be: it
/// takes time, and under qemu-user it needs binfmt_misc.
bool change_environment(const Environment& changes) {
  bool must_restart = false;
  for (const auto& [name, value] : changes) {
    const char* old = std::getenv(name.c_str());
    if (value ? old != nullptr && *value == old : old == nullptr) continue;
    must_restart |= is_read_at_start(name) || environment_variable("LD_PRELOAD");
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
  }
  return must_restart;
}

void take_descriptors(DriverDescriptors given) {
  ::dup2(given.output, STDOUT_FILENO);
  ::dup2(given.output, STDERR_FILENO);
  // A copy comes first, so that placing the socket cannot overwrite the page.
  const int page = ::fcntl(given.page, F_DUPFD, kProgressPageDescriptor + 1);
  ::dup2(given.socket, kSocketDescriptor);
  ::dup2(page, kProgressPageDescriptor);
  ::fcntl(kSocketDescriptor, F_SETFD, 0);
  close_descriptors_from(kProgressPageDescriptor + 1);
}

}  // namespace

void become_driver_process(DriverDescriptors given, const Environment& environment, const fs::path& folder) {
  for (const int signal : {SIGPIPE, SIGALRM}) std::signal(signal, SIG_DFL);
  take_descriptors(given);
  try {
    const fs::path program = own_file();
    if (!folder.empty()) fs::current_path(folder);
    if (!change_environment(environment)) run_driver_process();
    ::execl(program.c_str(), program.c_str(), std::string(kDriverProcessArgument).c_str(), nullptr);
    fail_with_errno(program, "start it again, as the dynamic loader's variables need");
  } catch (const std::exception& error) {
    Channel(Descriptor(kSocketDescriptor)).send(Failed{error.what()});
  }
  std::_Exit(EXIT_FAILURE);
}

void run_driver_process() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // What the driver prints must be in the log before our next message.
  try {
    progress_page().landmark = kLandmark;
    ::close(kProgressPageDescriptor);
    HostLink host{Channel(Descriptor(kSocketDescriptor))};
    const Start start = std::get<Start>(host.receive());
    CodeOwner::note_own_crashes(progress_page().crashed_in_own_code);
    // These two do nothing but call the driver.
    const bool only_asks = start.task == Start::Task::list_devices || start.task == Start::Task::describe_egl;
    const CodeOwner in(only_asks ? CodeOwner::driver : CodeOwner::retrace);
    run_task(host, start);
  } catch (const std::exception&) {
    std::_Exit(EXIT_FAILURE);  // No one is left to hear of it.
  }
  std::exit(EXIT_SUCCESS);  // The driver's own clean-up is under test too.
}

std::string literal_in(const ProgressPage& page, const char* literal) {
  if (literal == nullptr) return {};
  const auto address = [](const char* text) { return reinterpret_cast<std::uintptr_t>(text); };
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is one of another process.
  return reinterpret_cast<const char*>(address(literal) - address(page.landmark) + address(kLandmark));
}

}  // namespace retrace
