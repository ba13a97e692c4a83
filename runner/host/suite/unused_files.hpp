#pragma once

#include <vector>

#include "base/error.hpp"

namespace retrace {

/// The pictures, traces and archives below a manifest's two roots that no case names, sorted. The cases of other
/// manifests beside it or below its roots count too, and output and build folders are passed over.
std::vector<fs::path> unused_files(const fs::path& manifest_file);

}  // namespace retrace
