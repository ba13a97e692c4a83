#pragma once

#include "base/command.hpp"

namespace retrace {

/// Stands in for MobileGL's trace_cases.py.
Command cases_command();

/// Stands in for piglit's replayer.py.
Command piglit_command();

}  // namespace retrace
