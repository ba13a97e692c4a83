#pragma once

#include "driver/replay.hpp"
#include "manifest/row.hpp"
#include "store/store.hpp"
#include "suite/result.hpp"

namespace retrace {

/// The full replay that a row stands for. `trace` must outlive the replay.
ReplayJob job_for(const Row& row, const StoredTrace& trace);

/// The picture of such a replay, or null if it gave none.
const Image* picture_of(const Replay& replay);

}  // namespace retrace
