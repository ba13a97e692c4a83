#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace retrace {
namespace {

constexpr int kFirstPassedDescriptor = 3;

Strings environment_with(Environment changes) {
  changes["RETRACE_DOWNLOAD_TOKEN"] = std::nullopt;  // Drivers and tools print their environment into logs.
  changes.merge(own_environment());
  Strings entries;
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Libraries and callers leave descriptors open that a program should not get.
void close_in_child_from(int first, posix_spawn_file_actions_t& actions) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc/self/fd", ignored)) {
    const auto number = static_cast<int>(parse_integer(entry.path().filename().native()).value_or(0));
    if (number >= first) ::posix_spawn_file_actions_addclose(&actions, number);
  }
}

const char* signal_name(int signal) {
#define NAMED(name) \
  { name, #name }
  const std::map<int, const char*> names = {
      NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP), NAMED(SIGABRT),
      NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1), NAMED(SIGSEGV), NAMED(SIGUSR2),
      NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM), NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS)};
#undef NAMED
  return names.contains(signal) ? names.at(signal) : nullptr;
}

/// Returns an errno value, or 0 with `id` set.
int spawn_in_group(const Launch& launch, const fs::path& program, int output, pid_t group, pid_t& id) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  if (output >= 0) {
    ::posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  }
  if (launch.stream >= 0) {
    ::posix_spawn_file_actions_adddup2(&actions, launch.stream, STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&actions, launch.stream, STDOUT_FILENO);
  } else {
    ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  // Copies above the wanted numbers come first, so that placing one descriptor cannot overwrite the next.
  const int end = kFirstPassedDescriptor + static_cast<int>(launch.descriptors.size());
  std::vector<Descriptor> copies;
  for (const int descriptor : launch.descriptors) {
    const int number = kFirstPassedDescriptor + static_cast<int>(copies.size());
    copies.emplace_back(::fcntl(descriptor, F_DUPFD_CLOEXEC, end));
    ::posix_spawn_file_actions_adddup2(&actions, copies.back().get(), number);
  }
  close_in_child_from(end, actions);
  if (!launch.folder.empty()) ::posix_spawn_file_actions_addchdir_np(&actions, launch.folder.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setpgroup(&attributes, group);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  Strings words = launch.command;
  Strings variables = environment_with(launch.environment);
  const int error = ::posix_spawn(&id, program.c_str(), &actions, &attributes, pointers_to(words).data(),
                                  pointers_to(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

std::vector<fs::path> threads_of(const fs::path& process) {
  std::vector<fs::path> threads;
  std::error_code gone;
  for (fs::directory_iterator thread(process / "task", gone), end; !gone && thread != end; thread.increment(gone))
    threads.push_back(*thread);
  return threads;
}

std::pair<Descriptor, Descriptor> make_pipe() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) fail_with_errno({}, "make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void close_descriptors_from(int first) {
  if (::syscall(SYS_close_range, first, ~0U, 0) == 0) return;
  // Kernels before 5.9 lack that call.
  constexpr rlim_t kMost = 1 << 16;
  rlimit limit{.rlim_cur = kMost};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  for (rlim_t number = first; number < std::min(limit.rlim_cur, kMost); ++number) ::close(static_cast<int>(number));
}

void reap(pid_t child) {
  while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

Environment own_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* sign = std::strchr(*entry, '=')) variables.emplace(std::string(*entry, sign - *entry), sign + 1);
  }
  return variables;
}

// The watchdog leads the group, and kills it when the lifeline closes.
ProcessGroup::ProcessGroup() {
  Descriptor watched;
  std::tie(watched, lifeline_) = make_pipe();
  watchdog_ = ::fork();
  if (watchdog_ < 0) fail_with_errno({}, "start a process");
  if (watchdog_ == 0) {
    ::setpgid(0, 0);
    ::dup2(watched.get(), STDIN_FILENO);
    close_descriptors_from(STDOUT_FILENO);
    sigset_t all;
    ::sigfillset(&all);
    ::sigprocmask(SIG_BLOCK, &all, nullptr);
    char byte = 0;
    while (::read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
    }
    ::kill(0, SIGKILL);
    ::_exit(0);
  }
  ::setpgid(watchdog_, watchdog_);
}

ProcessGroup::~ProcessGroup() {
  ::kill(-watchdog_, SIGKILL);
  reap(watchdog_);
}

ExitStatus ExitStatus::of(int wait_status) {
  return WIFSIGNALED(wait_status) ? ExitStatus{.signal = WTERMSIG(wait_status)} : ExitStatus{WEXITSTATUS(wait_status)};
}

std::string ExitStatus::describe() const {
  if (signal == 0) return fmt::format("exited with status {}", code);
  const char* name = signal_name(signal);
  if (name == nullptr) return fmt::format("was ended by signal {}", signal);
  return fmt::format("was ended by {} ({})", name, ::strsignal(signal));
}

Process::Process(const Launch& launch) {
  const auto program = find_program(launch.command.at(0));
  if (!program) fail("cannot start {}: there is no such program", launch.command[0]);
  Descriptor log;
  if (!launch.log.empty()) {
    make_folder(launch.log.parent_path());
    log = Descriptor(::open(launch.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!log) fail_with_errno(launch.log, "write it");
  }
  if (const int error = spawn_in_group(launch, *program, log ? log.get() : launch.output, group_.id(), id_)) {
    errno = error;
    fail_with_errno(*program, "start it");
  }
}

Process::~Process() {
  if (status_) return;
  ::kill(id_, SIGKILL);  // It may have left the group.
  reap(id_);
}

std::optional<ExitStatus> Process::wait(Seconds limit) {
  if (status_) return status_;
  const auto start = std::chrono::steady_clock::now();
  // Where the kernel has no process descriptors, poll() ignores the entry and only sleeps.
  const Descriptor handle(static_cast<int>(::syscall(SYS_pidfd_open, id_, 0)));
  while (true) {
    int raw = 0;
    if (::waitpid(id_, &raw, WNOHANG) == id_) {
      status_ = ExitStatus::of(raw);
      return status_;
    }
    const double left = Seconds(limit - (std::chrono::steady_clock::now() - start)).count();
    if (left <= 0) return std::nullopt;
    pollfd entry{.fd = handle.get(), .events = POLLIN};
    ::poll(&entry, 1, static_cast<int>(std::min(left * 1000 + 1, handle ? 1000.0 : 2.0)));
  }
}

void Process::stop(Seconds grace) {
  if (status_) return;
  ::kill(id_, SIGTERM);
  if (wait(grace)) return;
  ::kill(id_, SIGKILL);
  wait(Seconds(60));
}

Finished run_program(Launch launch, Seconds limit) {
  std::optional<TemporaryFolder> scratch;
  if (launch.log.empty()) launch.log = scratch.emplace() / "output";
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(launch.log, missing);
  Finished finished{.status = Process(launch).wait(limit)};
  finished.output = read_file(launch.log).erase(0, missing ? 0 : size);
  return finished;
}

std::optional<fs::path> find_program(const std::string& name) {
  const Strings folders =
      contains(name, "/") ? Strings{""} : split(environment_variable("PATH").value_or("/usr/bin:/bin"), ':');
  for (const std::string& folder : folders) {
    const fs::path candidate = fs::path(folder) / name;
    std::error_code ignored;
    if (fs::is_regular_file(candidate, ignored) && ::access(candidate.c_str(), X_OK) == 0) {
      return fs::absolute(candidate);
    }
  }
  return std::nullopt;
}

}  // namespace retrace
