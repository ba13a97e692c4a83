#pragma once

#include <vector>

#include "manifest/row.hpp"

namespace retrace {

/// Whether the path is a folder, a trace or an archive, and so no manifest.
bool holds_traces(const fs::path& path);

/// A row for the last frame of each trace and archive at or below the path, with no golden and no manifest. It runs on
/// each of `backends` and `lanes` that suits its format, or else on the first that does.
std::vector<Row> rows_of_traces(const fs::path& path, const Strings& backends, const Strings& lanes,
                                const DriverChoice& choice);

}  // namespace retrace
