#pragma once

#include <string>

#include "base/error.hpp"

namespace retrace {

/// Writes the checksum of a trace on a device into a traces.yml, and leaves every other byte as it is.
/// The file is replaced atomically, and rows that are updated at the same time, by any process, take turns.
void rewrite_checksum(const fs::path& manifest, const std::string& trace, const std::string& device,
                      const std::string& checksum);

}  // namespace retrace
