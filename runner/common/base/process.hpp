#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/files.hpp"
#include "base/json_fwd.hpp"
#include "base/text.hpp"

namespace retrace {

using Seconds = std::chrono::duration<double>;

/// Changes to the caller's environment. A variable without a value is removed.
using Environment = std::map<std::string, std::optional<std::string>>;

/// How to start a program. No shell is involved. It never gets RETRACE_DOWNLOAD_TOKEN.
struct Launch {
  Strings command;  ///< A first word without a slash is looked up in PATH.
  Environment environment;
  fs::path folder;               ///< The working folder; empty keeps the caller's.
  fs::path log;                  ///< Standard output and error are appended here; empty keeps the caller's.
  int output = -1;               ///< In place of `log`: becomes standard output and error.
  int stream = -1;               ///< Becomes standard input and output. Without it, the input is empty.
  std::vector<int> descriptors;  ///< The child gets these as 3, 4 and so on.
};

struct ExitStatus {
  int code = 0;
  int signal = 0;  ///< Not 0 if a signal ended the program.

  bool succeeded() const { return code == 0 && signal == 0; }
  /// "exited with status 3" or "was ended by SIGSEGV (Segmentation fault)".
  std::string describe() const;
  /// From what waitpid() gives.
  static ExitStatus of(int wait_status);
  RETRACE_FIELDS(code, signal)
};

/// A process group whose members end with this object, or with this process however that ends. Unlike
/// PR_SET_PDEATHSIG, this reaches grandchildren too, and does not fire when only the thread that started a child ends.
class ProcessGroup {
 public:
  ProcessGroup();
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  ~ProcessGroup();

  pid_t id() const { return watchdog_; }

 private:
  Descriptor lifeline_;
  pid_t watchdog_ = -1;
};

/// A running program. It and its descendants end with this object, or with this process however that ends.
class Process {
 public:
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  /// Nothing if the program still runs after `limit`.
  std::optional<ExitStatus> wait(Seconds limit);
  /// Asks with SIGTERM, so that a server can tidy up, and insists after `grace`.
  void stop(Seconds grace);

 private:
  ProcessGroup group_;
  pid_t id_ = -1;
  std::optional<ExitStatus> status_;
};

/// The folder of each thread of the process that has this folder in /proc. None if it is gone.
std::vector<fs::path> threads_of(const fs::path& process);

/// The reading and the writing end, which are closed in a program that is started.
std::pair<Descriptor, Descriptor> make_pipe();

/// Closes every descriptor from `first` on. It allocates nothing, so it may follow a fork.
void close_descriptors_from(int first);

/// Waits for a child's end.
void reap(pid_t child);

/// The variables of this process.
Environment own_environment();

struct Finished {
  std::optional<ExitStatus> status;  ///< Nothing if the time ran out.
  std::string output;                ///< Standard output and error of this run.
};

/// Runs a program to its end or to `limit`. The output also goes to launch.log, if that is set.
Finished run_program(Launch launch, Seconds limit);

/// The executable file that `name` stands for, by PATH where it has no slash.
std::optional<fs::path> find_program(const std::string& name);

}  // namespace retrace
