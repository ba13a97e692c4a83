#pragma once

#include <optional>
#include <string>

#include "base/process.hpp"
#include "manifest/driver.hpp"

namespace retrace {

/// The value that a child started with `changes` would see.
std::optional<std::string> value_in(const Environment& changes, const std::string& name);

/// Whether a child started with `changes` sees one of Mesa's switches as on.
bool is_on(const Environment& changes, const std::string& name);

/// Throws an Error if `changes` would drop a choice of driver that the caller's variables make.
void refuse_dropped_choice(const Driver& driver, const Environment& changes);

/// Removes the caller's variables that would change the lane's mode, unless `changes` sets them itself.
void shield_from_caller(Environment& changes);

/// A warning for each such variable of the caller's that a child started with `changes` does not see.
Strings shielded_variables(const Environment& changes);

}  // namespace retrace
