#pragma once

#include <vector>

#include "driver/replay.hpp"

namespace retrace {

/// Writes a PNG for each attachment into `folder`, and attachments.json, which lists them with their sizes, formats
/// and hashes. Returns the path of that list.
fs::path write_attachments(const fs::path& folder, CallNumber call, const std::vector<Attachment>& attachments);

}  // namespace retrace
