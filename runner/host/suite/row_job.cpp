#include "suite/row_job.hpp"

namespace retrace {

ReplayJob job_for(const Row& row, const StoredTrace& trace) {
  ReplayJob job{.task = {.trace = trace.path,
                         .snapshot_window = row.snapshot_window,
                         .width = row.width,
                         .height = row.height,
                         .coherent_as_flush = row.coherent_as_flush,
                         .plan_cache = plan_folder(),
                         .window_samples = row.window_samples},
                .driver = row.driver,
                .replayer = row.replayer,
                .timeout = Seconds(row.timeout_seconds)};
  if (row.target_call) job.task.calls = {*row.target_call};
  return job;
}

Shot shot_of(const Row& row) {
  return {row.target_call, row.width, row.height, row.snapshot_window, row.window_samples};
}

const Image* picture_of(const Replay& replay) {
  return replay.pictures.empty() ? nullptr : &replay.pictures.rbegin()->second;
}

}  // namespace retrace
