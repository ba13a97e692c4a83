#include "suite/row_job.hpp"

namespace retrace {

ReplayJob job_for(const Row& row, const StoredTrace& trace) {
  return {.task = {.trace = trace.path, .spec = row.spec, .plan_cache = plan_folder()},
          .driver = row.driver,
          .timeout = Seconds(row.timeout_seconds)};
}

const Image* picture_of(const Replay& replay) {
  return replay.pictures.empty() ? nullptr : &replay.pictures.rbegin()->second;
}

}  // namespace retrace
