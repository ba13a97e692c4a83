#pragma once

#include <string>

#include "base/error.hpp"

namespace retrace {

/// A text that changes when the file is written or replaced, within the steps of the file system's clock.
std::string file_stamp(const fs::path& file);

}  // namespace retrace
