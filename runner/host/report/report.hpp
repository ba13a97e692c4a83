#pragma once

#include <optional>
#include <string>
#include <vector>

#include "manifest/row.hpp"
#include "report/baseline.hpp"
#include "suite/result.hpp"

namespace retrace {

/// What all formats of a report show.
struct Report {
  std::string title = "retrace";
  std::vector<Result> results;  ///< One for each row.
  Strings notes;                ///< What a reader should know that is no row's failure.
  std::optional<Changes> changes;
};

/// Reads the output folders of one run, or of its shards. A row whose result is missing, unreadable, stale or there
/// twice gets a result with Status::error that says so. The rows are `expected` if that is given, and other results are
/// left out with a note. Throws an Error for a folder that is absent, or that holds nothing where no row is expected.
Report merge_outputs(const std::vector<fs::path>& outputs, const std::optional<std::vector<Row>>& expected);

/// Makes the paths below `root` in the commands and goldens relative to it, so that they suit another checkout.
void make_paths_relative(Report& report, const fs::path& root);

}  // namespace retrace
