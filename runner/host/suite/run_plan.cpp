#include "suite/run_plan.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <random>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/json.hpp"
#include "suite/row_commands.hpp"

namespace retrace {

std::vector<PlannedRow> planned_rows(const std::vector<Row>& rows, const RunOptions& options) {
  std::vector<PlannedRow> planned;
  planned.reserve(rows.size());
  for (const Row& row : rows) {
    const std::string command = row.manifest.empty() ? "" : repeat_line(row, options);  // It names a manifest.
    planned.push_back({row.case_name, row.driver.backend, row.driver.lane, row.test_name, row.folder, command});
  }
  return planned;
}

RunId new_run(Shard shard) {
  const auto now = std::chrono::system_clock::now();
  const auto milliseconds = now.time_since_epoch() / std::chrono::milliseconds(1) % 1000;
  std::random_device random;
  return {fmt::format("{:08x}{:08x}", random(), random()),
          fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(now)), milliseconds),
          shard.index, shard.count};
}

void write_plan(const fs::path& output, const std::string& selection, const RunPlan& plan) {
  const std::string key = sha256(fmt::format("{} {}/{}", selection, plan.run.shard, plan.run.shards));
  write_file(output / "plans" / fmt::format("plan-{:.16}.json", key), json_text(plan) + "\n");
}

std::vector<RunPlan> read_plans(const fs::path& output) {
  std::vector<RunPlan> plans;
  for (const fs::path& file : find_in_output(output, "plan-*.json")) {
    if (file.parent_path().filename() != "plans") continue;
    try {
      plans.emplace_back(read_json(file).get<RunPlan>()).file = file;
    } catch (const Json::exception& error) {
      fail_at({.file = file}, "is not the plan of a run: {}", error.what());
    }
    if (plans.back().rows.empty()) fail_at({.file = file}, "is not the plan of a run: it has no 'rows'");
  }
  return plans;
}

}  // namespace retrace
