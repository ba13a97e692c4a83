#pragma once

#include "player/host_link.hpp"

namespace retrace {

/// One side of a bisection: a replay that stops where protocol/bisect_task.hpp says.
void replay_for_bisect(HostLink& host, const Start& start);

}  // namespace retrace
