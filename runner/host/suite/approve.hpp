#pragma once

#include <vector>

#include "manifest/row.hpp"
#include "suite/result.hpp"

namespace retrace {

struct ApproveOptions {
  fs::path manifest;
  LoadOptions load;
  std::vector<fs::path> outputs;
  Selection selection;
  bool as_override = false;  ///< The pictures become their backend's own goldens.
};

struct Approval {
  std::vector<Result> approved;  ///< Each has its `change`.
  Strings refusals;
};

/// Makes goldens of the pictures in output folders that the present goldens do not match, without a replay.
/// Throws an Error, with nothing written, if the folders hold no result of a selected row.
Approval approve(const std::vector<Row>& all_rows, const ApproveOptions& options);

}  // namespace retrace
