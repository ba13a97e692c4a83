#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/process.hpp"

namespace retrace {

/// How far a recording has come.
struct TraceSoFar {
  std::uint64_t frames = 0;
  bool has_swaps = false;
  bool has_context = false;  ///< The wrong wrapper may record GL calls all the same, but never their context.
};

/// Reads a trace that may be missing, or still growing.
TraceSoFar read_so_far(const fs::path& trace);

/// A program that runs under apitrace, with all that it starts. They end with the object.
class TracedProgram {
 public:
  TracedProgram(Launch launch, const std::string& api, fs::path trace);

  /// How the program itself ended; nothing if it still runs after `limit`. What it started may live on.
  std::optional<ExitStatus> wait(Seconds limit) { return apitrace_->wait(limit); }
  bool is_all_gone(Seconds limit = Seconds::zero()) const;
  /// Has the trace lag no more than `lag` behind the program, where that does the program no harm. Tells whether the
  /// trace has grown since the last call.
  bool catch_up(Seconds lag);
  /// Has the trace hold all that was drawn until now. The program may end of it.
  void flush_before_stop();
  /// Asks all to end, and waits while they do.
  void stop();

 private:
  std::uintmax_t trace_size() const;
  /// The process that has the trace open.
  std::optional<pid_t> find_writer() const;
  void flush(pid_t writer);

  fs::path program_;  ///< Empty unless it was started with SIGUSR1 ignored.
  fs::path trace_;
  Descriptor lifeline_;  ///< All the processes hold the other end of this pipe.
  std::optional<Process> apitrace_;
  pid_t group_ = -1;
  std::uintmax_t size_ = 0;
  int growths_ = 0;  ///< That came in quick succession, up to the last.
  std::chrono::steady_clock::time_point last_growth_ = std::chrono::steady_clock::now();
};

}  // namespace retrace
