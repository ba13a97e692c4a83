#pragma once

#include "base/command.hpp"
#include "manifest/driver.hpp"

namespace retrace {

/// Adds an option that refuses an empty value, since a variable that is not set would then test the system's driver.
void add_driver_option(Command& command, std::string name, std::string value_name, std::string help,
                       std::function<void(const std::string&)> take);

/// An option that may be repeated, and refuses a command that cannot be split into words.
void add_remote_option(Command& command, std::string name, std::string help, Strings& remotes);

/// --library, --mesa, --expect-renderer and --remote.
void add_library_options(Command& command, DriverChoice& choice);

/// The options that make this choice again, from any folder.
Strings driver_arguments(const DriverChoice& choice);

/// Absolute, but a bare name that is no file here is left for the dynamic loader to find, and a path
/// that starts with "remote:" stays as it is.
std::string library_path(const fs::path& library);

}  // namespace retrace
