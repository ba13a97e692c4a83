#pragma once

#include "player/host_link.hpp"

namespace retrace {

/// Does what the host asked for, in the process that loads the driver. A fault is sent to the host.
void run_task(HostLink& host, const Start& start);

/// See protocol/frame_task.hpp.
void serve_frame(HostLink& host, const Start& start);

/// See protocol/timing_task.hpp.
void time_frame(HostLink& host, const Start& start);

}  // namespace retrace
