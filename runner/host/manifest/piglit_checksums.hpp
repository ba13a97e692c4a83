#pragma once

#include <string>

#include "base/image.hpp"
#include "manifest/row.hpp"

namespace retrace {

/// piglit's checksum of a picture: the MD5 of its pixels, with the channels that the replayer gave.
std::string piglit_checksum(const Image& picture);

/// Writes the checksum of a row of a traces.yml into that file, and leaves every other byte as it is.
/// The file is replaced atomically, and rows that are updated at the same time, by any process, take turns.
void rewrite_checksum(const Row& row, const std::string& checksum);

}  // namespace retrace
