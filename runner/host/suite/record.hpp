#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/process.hpp"

namespace retrace {

struct Recording {
  Strings command;
  std::string api;  ///< apitrace's "egl" or "gl"; empty tries both, the likelier first.
  /// When the program is asked to end. With neither, one on a private display, where nobody can close it, gets 5 s.
  std::optional<double> seconds;
  std::optional<std::uint64_t> frames;
  /// Hears the share of those frames or seconds that is done, also while the program stalls.
  std::function<void(double)> on_progress = [](double) {};
};

struct Recorded {
  std::uint64_t frames = 0;  ///< Those that the program drew before it was asked to end.
  bool was_stopped = false;
  std::optional<ExitStatus> status;  ///< Nothing if we stopped the program.
};

/// Records a program with apitrace, on a private display if there is no other. What it prints goes beside the trace,
/// into a ".log" file. Throws an Error that says what to try if no frame was recorded.
Recorded record_trace(const Recording& recording, const fs::path& trace);

}  // namespace retrace
