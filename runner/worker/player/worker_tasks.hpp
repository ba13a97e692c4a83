#pragma once

#include "player/caller.hpp"

namespace retrace {

/// Does the one task that the caller asks for, and returns the exit status.
int serve_caller();

// The tasks that protocol/tasks.hpp describes, one file each. An Error that leaves one is sent as its failure.
void run_replay_task(Caller& caller, const Json& request);
void run_frame_task(Caller& caller, const Json& request);
void run_bisect_task(Caller& caller, const Json& request);
void run_identify_task(Caller& caller, const Json& request);

}  // namespace retrace
