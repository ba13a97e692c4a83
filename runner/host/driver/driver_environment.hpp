#pragma once

#include <optional>
#include <string>

#include "base/process.hpp"
#include "manifest/driver.hpp"

namespace retrace {

// A driver's `environment` is whole here: it has been merged with that of the machine.

std::optional<std::string> value_in(const Environment& environment, const std::string& name);

/// Whether one of Mesa's switches is on.
bool is_on(const Environment& environment, const std::string& name);

/// Throws an Error if `environment` drops a choice of driver that the `inherited` variables make.
void refuse_dropped_choice(const Driver& driver, const Environment& inherited, const Environment& environment);

/// Removes the inherited variables that would change the lane's mode, unless `changes` sets them itself.
void shield_from_caller(Environment& changes);

/// A warning for each such variable that the driver does not see, and for each choice of driver in the caller's
/// environment that does not reach a remote.
Strings ignored_variables(const Driver& driver, const Environment& inherited);

}  // namespace retrace
