#pragma once

#include <optional>
#include <string>

#include "base/process.hpp"
#include "manifest/driver.hpp"

namespace retrace {

/// The value that a child started with `changes` would see.
std::optional<std::string> value_in(const Environment& changes, const std::string& name);

/// Removes the caller's variables that would choose another driver or mode, unless `changes` sets them itself.
void shield_from_caller(Environment& changes);

/// A warning for each such variable of the caller's that a child started with `changes` does not see.
Strings shielded_variables(const Environment& changes);

/// Lets the caller's variables choose the driver, as users of piglit expect. What the backend sets still wins.
void inherit_driver_choice(Driver& driver);

}  // namespace retrace
