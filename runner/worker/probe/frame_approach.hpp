#pragma once

#include "player/player.hpp"
#include "probe/frame_bounds.hpp"
#include "trace/call_store.hpp"

namespace retrace {

/// Finds the frame that the task chooses, and with fast-forward, a plan that reaches it with all state in place.
Preparation prepare_for_frame(const Start& start, FrameBounds& bounds);

/// Replays up to the frame, and returns its calls, none of which has run. From there on the player follows no plan.
CallStore approach_frame(Player& player, const FrameBounds& bounds, Observer& on_the_way);

}  // namespace retrace
