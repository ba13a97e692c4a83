#pragma once

#include "plan/tracker.hpp"

/// Drivers buffer the vertices of glBegin and the current values (colours, normals, materials and the like), and what
/// comes of them can depend on any call nearby. So a frame is not taken apart from its first such call on: all of the
/// rest runs if the frame leaves a value that is read later, and all up to a draw runs if that draw does.
namespace retrace::plan::immediate_mode {

/// Before a primitive is drawn or a value is set. It ends the step.
void enter(Tracker& tracker);

/// Gives a value to a piece of current state, from `source` if there is one. It ends the step.
void set_value(Tracker& tracker, Cell value, std::optional<Cell> source = {});

void end_call(Tracker& tracker);

/// It ends the step.
void end_frame(Tracker& tracker);

}  // namespace retrace::plan::immediate_mode
