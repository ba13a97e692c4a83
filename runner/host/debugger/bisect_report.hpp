#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "debugger/bisect.hpp"

namespace retrace {

/// A bisection, for people and for scripts.
struct BisectReport {
  const BisectJob& job;
  const Bisection& found;
  fs::path folder;
  std::string serve_line;  ///< Opens the frame server at the render.

  /// Replaces the files of any earlier bisection: bisect.json, the pictures or buffers, and the shaders.
  void write_files() const;
  Json json() const;
  std::string text() const;
};

}  // namespace retrace
