#pragma once

#include "base/command.hpp"
#include "manifest/row.hpp"

namespace retrace {

/// --library, --mesa, --expect-renderer, --mobilegl-library and --device.
void add_driver_options(Command& command, DriverChoice& choice);

/// The driver options, --device-name, --db-path and --duration-hints.
void add_load_options(Command& command, LoadOptions& options);

/// --case, --backend, --lane, --label and --shard.
void add_selection_options(Command& command, Selection& selection);

/// "I/N".
void parse_argument(const std::string& text, Shard& target);

}  // namespace retrace
