#pragma once

#include "gl/context.hpp"

namespace retrace {

/// Sets colour, depth and stencil of the current context's window to zero, and leaves the state as it finds it.
/// A new surface holds whatever its memory held, and a picture must not depend on that.
/// A context that `is_new` has GL's initial state, so nothing need be asked of it.
void blank_window(const Context& context, bool is_new);

}  // namespace retrace
