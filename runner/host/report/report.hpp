#pragma once

#include <optional>
#include <string>
#include <vector>

#include "manifest/row.hpp"
#include "suite/result.hpp"

namespace retrace {

/// What all formats of a report show.
struct Report {
  std::string title = "retrace";
  std::vector<Result> results;  ///< One for each row.
  Strings notes;                ///< What a reader should know that is no row's failure.
};

/// Reads the output folders of one run, or of its shards. A row whose result is unreadable or comes twice, and a row of
/// the plan that has none, gets a result with Status::error that says so. Results outside the plan are left out, with a
/// note. Throws an Error for a folder that is absent, or that holds no result where there is no plan.
Report merge_outputs(const std::vector<fs::path>& outputs, const std::optional<std::vector<Row>>& plan);

/// Makes the paths below `root` in the commands and goldens relative to it, so that they suit another checkout.
void make_paths_relative(Report& report, const fs::path& root);

}  // namespace retrace
