#pragma once

#include <string>

#include "base/error.hpp"

namespace retrace {

/// The last `limit` bytes of a row's log, printable, after a line that counts what was left out. Empty without a log.
std::string log_tail(const fs::path& row_folder, std::size_t limit);

}  // namespace retrace
