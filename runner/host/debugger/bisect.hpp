#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "debugger/output_check.hpp"
#include "manifest/driver.hpp"

namespace retrace {

struct BisectJob {
  ReplayTask task;  ///< The search ends at its target.
  Driver good;
  Driver bad;
  CallNumber from = 0;  ///< Earlier renders run, and are not looked at.
  Strictness strictness;
  bool all_renders = false;  ///< Also those that cannot reach the picture are looked at.
  Seconds timeout{900};      ///< From one comparison to the next.
  /// Hears the last call of each pass that agrees.
  std::function<void(CallNumber)> on_progress;
};

struct Bisection {
  enum class Outcome {
    same,
    differs,
    unsteady,  ///< A pass differed, and no render of it did when it ran again.
    crash,
    timeout,
    error,
  };

  Outcome outcome = Outcome::same;
  std::string message;  ///< For the last three: which side, where and why.
  DriverFacts good;
  DriverFacts bad;
  bool fast_forwarded = false;
  bool all_renders = false;
  std::uint64_t renders = 0;                  ///< How many were watched.
  bool saw_noise = false;                     ///< An output differed by no more than is tolerated.
  std::map<std::string, std::string> unread;  ///< Why outputs were not compared, each with the first such output.

  // For `differs` and `unsteady`.
  Pass pass;
  std::optional<OutputDifference> difference;
  bool hides_from_reads = false;      ///< It does not show where the output is read after each render.
  std::optional<RenderFacts> render;  ///< Its messages are those that only the bad side gave.
};

/// Finds the first render whose output differs, of those that can reach the picture. Both drivers replay side by side
/// and are compared at the end of each pass; the first pass that differs then runs again, and is compared after each
/// render. If that hides the difference, the pass is halved instead, with a replay for each look. Throws an Error if
/// the two drivers cannot run at once.
Bisection bisect(const BisectJob& job);

}  // namespace retrace
