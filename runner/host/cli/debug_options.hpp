#pragma once

#include <optional>

#include "cli/driver_options.hpp"
#include "protocol/tasks.hpp"
#include "store/store.hpp"

namespace retrace {

/// What `serve` and `bisect` look into: a trace, or one case of a manifest.
struct DebugJob {
  StoredTrace trace;
  ReplayTask task;  ///< For a full replay.
  Driver driver;
  Seconds timeout{900};
  std::optional<Row> row;
};

struct DebugOptions {
  fs::path file;
  std::string case_name;
  std::optional<CallNumber> call;
  std::optional<std::uint64_t> frame;
  std::optional<double> timeout;
  DriverOptions driver;
  LoadOptions load;

  /// An empty backend is the case's first, or DirectGLES. Throws an Error for anything that cannot be used.
  DebugJob job(const std::string& backend) const;
};

/// The file, --case, --call, --frame, --timeout, and the options for drivers and manifests.
void add_debug_options(Command& command, DebugOptions& options);

}  // namespace retrace
