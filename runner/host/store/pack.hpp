#pragma once

#include <functional>
#include <string>

#include "base/error.hpp"

namespace retrace {

/// Writes an archive that holds `trace` as `member` (empty: its file name), atomically and durably. The archive's name
/// picks the format: .tar.zst, .tar.xz, .tgz or .tar.gz. The same trace always gives the same bytes.
void pack_trace(const fs::path& trace, const fs::path& archive, const std::string& member = {},
                const std::function<void(double share_done)>& on_progress = {});

}  // namespace retrace
