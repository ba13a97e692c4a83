#pragma once

#include <string>

#include "cli/driver_options.hpp"

namespace retrace {

/// What one side of `bisect` or `compare` has beyond the options that both sides share.
struct SideOptions {
  std::string backend;
  std::string lane;
  Strings variables;
  DriverChoice choice;

  bool empty() const { return arguments("").empty(); }
  DriverOptions over(DriverOptions shared) const;
  /// The options that say the same of a side of this name, from any folder.
  Strings arguments(const std::string& name) const;
};

/// --NAME, which is the backend, --NAME-library, --NAME-env and so on.
void add_side_options(Command& command, const std::string& name, SideOptions& side);

}  // namespace retrace
