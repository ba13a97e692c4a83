#pragma once

#include "base/error.hpp"

namespace retrace {

/// Throws an Error if the file stops inside one of its own blocks, as after a download that broke off: its last frame
/// would not be the one that a checksum is for. A recording whose program was killed in mid-call is whole.
void require_whole_trace(const fs::path& trace);

}  // namespace retrace
