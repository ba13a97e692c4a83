#include "cli/debug_options.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compat/manifests.hpp"
#include "driver/frame_calls.hpp"
#include "suite/row_job.hpp"

namespace retrace {
namespace {

/// The case's row for this backend and lane, or else its first, which then lends only its trace and its target.
Row row_to_look_into(const DebugOptions& options, const std::string& backend) {
  LoadOptions load = options.load;
  load.driver = options.driver.choice;
  load.judges = false;
  const std::vector<Row> rows = select_rows(load_rows(options.file, load), {.cases = {options.case_name}});
  const auto is_named = [&](const Row& row) { return row.case_name == options.case_name; };
  const auto named = std::find_if(rows.begin(), rows.end(), is_named);
  const Row& first = named == rows.end() ? rows.front() : *named;
  const std::string wanted = backend.empty() ? first.driver.backend : backend;
  for (const Row& row : rows) {
    if (named == rows.end() && row.case_name != first.case_name) {
      fail("--case {} matches both {} and {}", options.case_name, first.case_name, row.case_name);
    }
  }
  Row row = row_on(rows, first, wanted, options.driver.lane, load.driver);
  for (const auto& [name, value] : options.driver.environment()) row.driver.environment[name] = value;
  return row;
}

}  // namespace

DebugJob DebugOptions::job(const std::string& backend) const {
  DebugJob chosen;
  if (case_name.empty()) {
    if (contains(Strings{".yaml", ".yml", ".json", ".toml"}, to_lower(file.extension().string()))) {
      fail_at({.file = file}, "is a manifest: name one of its cases with --case");
    }
    chosen.driver = driver.driver(backend.empty() ? "DirectGLES" : backend);
    chosen.trace = store_trace_unhashed(source_for_file(file));
    chosen.task.trace = chosen.trace.path;
    chosen.task.plan_cache = plan_folder();
  } else {
    const Row& row = chosen.row.emplace(row_to_look_into(*this, backend));
    chosen.trace = store_trace_unhashed(row.trace);
    const ReplayJob job = job_for(row, chosen.trace);
    chosen.task = job.task;
    chosen.driver = job.driver;
    chosen.timeout = job.timeout;
  }
  if (const std::string format = to_lower(chosen.trace.path.extension().string()); format != ".trace") {
    fail_at({.file = chosen.trace.path}, "only apitrace's GL traces (.trace) can be looked into");
  }
  if (call || frame) {
    chosen.task.spec.target_call = chosen_call(call, frame, chosen.trace.path, chosen.trace.path);
    chosen.task.calls.clear();
  }
  if (timeout) chosen.timeout = Seconds(*timeout);
  return chosen;
}

void add_debug_options(Command& command, DebugOptions& options) {
  command.positional("FILE", options.file, "A trace, an archive that holds one, or with --case, a manifest").required();
  command.option("--case", "NAME", options.case_name, "The case of the manifest");
  command.option("--call", "N", options.call, "The call (default: the case's target, or the last frame)");
  command.option("--frame", "N", options.frame, "The end of this frame, counted from 0, in place of --call");
  command.option("--timeout", "SECONDS", options.timeout, "How long the driver may take (default: the case's, or 900)");
  add_driver_options(command, options.driver);
  command.option("--device-name", "NAME", options.load.device_name, "The device that a traces.yml is read for");
  command.option("--db-path", "DIR", options.load.db_path, "Where the traces of a traces.yml are kept");
  command.option("--duration-hints", "FILE", options.load.duration_hints, "As for `retrace run`");
}

}  // namespace retrace
