#pragma once

#include <vector>

#include "suite/run.hpp"

namespace retrace {

struct Conversion {
  fs::path traces_yml;
  LoadOptions load;
  fs::path manifest = "cases.yaml";  ///< What is written.
  fs::path goldens;                  ///< Empty for goldens/ beside the manifest.
  bool overwrite = false;
  int jobs = 1;
};

/// Writes a manifest with a case for each of the device's traces. Each is replayed, and its picture becomes its golden
/// if it has the checksum, since only then is it known to be right. A TOML list's checksums cannot be made, so there
/// it must only come out the same twice. Returns those replays' results, without their files.
/// Throws an Error before any replay if a file is in the way.
std::vector<Result> convert_traces_yml(const Conversion& conversion, RunObserver& observer);

}  // namespace retrace
