#pragma once

#include <optional>
#include <string>

#include "base/process.hpp"

namespace retrace {

struct Recording {
  Strings command;
  std::string api;  ///< apitrace's "egl" or "gl"; empty tries both, the likelier first.
  /// When the program is asked to end. Without it, one on a private display, where nobody can close it, gets 5 s.
  std::optional<double> seconds;
};

/// Records a program with apitrace, on a private display if there is no other.
/// Throws an Error with the end of the program's output if no frame was recorded.
void record_trace(const Recording& recording, const fs::path& trace);

}  // namespace retrace
