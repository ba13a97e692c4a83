#pragma once

#include <set>
#include <vector>

#include "base/text.hpp"
#include "model/outline.hpp"

namespace retrace {

/// How far a plan goes.
enum class Caution {
  /// Leaves out every call that GL says cannot matter. Contents that GL calls undefined are dead.
  none,
  /// Allows for what drivers often do: such contents are kept, and frames of immediate mode are not taken apart.
  some,
  /// Also runs the cheap calls that make, bind and delete objects. For a plan that no replay has proved.
  full,
};

struct PlanRequest {
  fs::path trace;
  ReplaySpec spec;
  Outline outline;                  ///< Of the trace, at least up to the last target.
  std::vector<CallNumber> targets;  ///< Where pictures are taken. With none, every call runs.
  /// Every call of the first target's frame runs, and that frame starts with all state and all objects as in a full
  /// replay. For those who look at more than the picture, or change the frame.
  bool whole_frame = false;
  /// The same from any of these calls on, rather than from the start of a frame.
  std::vector<CallNumber> everything_from;
};

/// Which calls of a trace the pictures at its targets depend on.
struct Plan {
  enum class Verdict : char {
    leave_out,
    run,
    /// Run, and the plan holds only if the driver accepts it: after a refusal here, replay in full instead.
    rely_on,
  };

  std::vector<Verdict> verdicts;  ///< By call number. Later calls run.
  Strings explanation;            ///< What kept earlier frames alive.
  /// The first calls of renders that run and cannot reach a picture, such as one that tells the window's size.
  std::set<CallNumber> unseen_renders;

  Verdict verdict(CallNumber call) const { return call < verdicts.size() ? verdicts[call] : Verdict::run; }
};

/// Reads the trace once, and loads no driver. Time is linear in the calls, and memory is bounded.
/// It is safe to run more than the plan says at the start of a trace, up to its first GL call.
Plan make_plan(const PlanRequest& request);

/// The same, through a cache in `folder` (empty: none). A cache that is damaged or read-only only costs time.
Plan cached_plan(const PlanRequest& request, const fs::path& folder);

}  // namespace retrace
