#pragma once

#include "driver/replay.hpp"
#include "manifest/row.hpp"
#include "store/store.hpp"
#include "suite/result.hpp"

namespace retrace {

/// The full replay that a row stands for. `trace` must outlive the replay.
ReplayJob job_for(const Row& row, const StoredTrace& trace);

/// The picture of such a replay for one of split_by_target()'s rows, or null if it gave none.
const Image* picture_of(const Replay& replay, const Row& part);

/// That of split_by_target()'s rows whose picture the result's own members speak of.
Row part_shown_by(const Result& result, const Row& row);

}  // namespace retrace
