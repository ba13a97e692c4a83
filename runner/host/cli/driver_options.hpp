#pragma once

#include "base/command.hpp"
#include "manifest/driver.hpp"

namespace retrace {

/// Words of the form NAME=VALUE. `option` is for messages.
Environment parse_variables(std::string_view option, const Strings& variables);

/// How a command that takes a single trace names its driver, but for the backend.
struct DriverOptions {
  std::string lane = "monolith";
  fs::path manifest;  ///< For the backends and lanes that it defines.
  DriverChoice choice;
  Strings variables;  ///< NAME=VALUE.

  Environment environment() const { return parse_variables("--env", variables); }
  /// Throws an Error for a backend, a lane or a variable that cannot be used.
  Driver driver(const std::string& backend) const;
};

/// --lane, --manifest, --env, and the options of a DriverChoice.
void add_driver_options(Command& command, DriverOptions& options);

}  // namespace retrace
