#include "suite/row_job.hpp"

#include <algorithm>

namespace retrace {

ReplayJob job_for(const Row& row, const StoredTrace& trace) {
  ReplayJob job{.task = {.trace = trace.path, .spec = row.spec, .plan_cache = plan_folder()},
                .driver = row.driver,
                .timeout = Seconds(row.timeout_seconds)};
  for (const auto& [call, expected] : row.targets) job.task.calls.push_back(call);
  return job;
}

const Image* picture_of(const Replay& replay, const Row& part) {
  if (replay.pictures.empty()) return nullptr;
  const auto found = replay.pictures.find(part.spec.target_call.value_or(replay.pictures.rbegin()->first));
  return found == replay.pictures.end() ? nullptr : &found->second;
}

Row part_shown_by(const Result& result, const Row& row) {
  const std::vector<Row> parts = split_by_target(row);
  const auto shown = std::ranges::find(parts, result.call, [](const Row& part) { return part.spec.target_call; });
  return shown == parts.end() ? parts.back() : *shown;
}

}  // namespace retrace
