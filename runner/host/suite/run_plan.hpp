#pragma once

#include <string>
#include <vector>

#include "manifest/row.hpp"
#include "suite/result.hpp"

namespace retrace {

struct RunOptions;

struct PlannedRow {
  std::string case_name;
  std::string backend;
  std::string lane;
  std::string test_name;
  fs::path folder;      ///< Below the output folder.
  std::string command;  ///< Runs it alone.
  RETRACE_FIELDS(case_name, backend, lane, test_name, folder, command)
};

std::vector<PlannedRow> planned_rows(const std::vector<Row>& rows, const RunOptions& options);

/// What a run sets out to do. It is written before any row starts, so that a report sees what never ended.
struct RunPlan {
  RunId run;
  std::vector<PlannedRow> rows;
  std::vector<PlannedRow> rows_of_all_shards;  ///< Empty without shards, or where another program cuts them.
  RETRACE_FIELDS(run, rows, rows_of_all_shards)

  fs::path file;  ///< Where it was found: in plans/ of its output folder.
};

RunId new_run(Shard shard);

/// Runs share an output folder, so a plan replaces only one with the same `selection`, which may be any text.
void write_plan(const fs::path& output, const std::string& selection, const RunPlan& plan);

/// Every plan below an output folder. Throws an Error for one that cannot be read.
std::vector<RunPlan> read_plans(const fs::path& output);

}  // namespace retrace
