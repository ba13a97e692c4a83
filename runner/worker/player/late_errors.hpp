#pragma once

#include <vector>

#include "player/caller.hpp"

namespace retrace {

/// A driver with a thread of its own reports GL errors from there, when the replay has moved on. This gives them their
/// calls: it replays the trace again in step with the driver, until each has come once more.
void find_calls_of_late_errors(Caller& caller, Display& display, const ReplayTask& task,
                               std::vector<DriverMessage>& messages);

}  // namespace retrace
