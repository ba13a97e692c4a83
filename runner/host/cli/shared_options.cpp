#include "cli/shared_options.hpp"

#include "compat/mobilegl/presets.hpp"
#include "manifest/driver_choice.hpp"

namespace retrace {

void add_driver_options(Command& command, DriverChoice& choice) {
  add_library_options(command, choice);
  add_driver_option(command, "--mobilegl-library", "FILE", "Test MobileGL's backends in place of Mesa's",
                    [&choice](const std::string& text) { choice.presets = mobilegl_presets(text); });
  add_driver_option(command, "--device", "DEVICE", "The EGL or Vulkan device, by index or by part of its name",
                    [&choice](const std::string& text) { choice.device = text; });
}

void add_load_options(Command& command, LoadOptions& options) {
  add_driver_options(command, options.driver);
  command.option("--device-name", "NAME", options.device_name, "The device whose checksums a traces.yml is read for");
  command.option("--db-path", "DIR", options.db_path, "Where the traces of a traces.yml lie (default: replayer-db/)");
  command.option("--duration-hints", "FILE", options.duration_hints,
                 "Durations for packing shards (default: trace_duration_hints.json beside the manifest)");
}

void add_selection_options(Command& command, Selection& selection) {
  command.option("--case", "GLOB", selection.cases, "Only the cases that match; may be repeated");
  command.option("--backend", "BACKEND", selection.backends, "Only this backend; may be repeated");
  command.option("--lane", "LANE", selection.lanes, "Only this lane; may be repeated");
  command.option("--label", "LABEL", selection.labels, "Only the rows with this label; may be repeated");
  command.option("--shard", "I/N", selection.shard, "Only shard I of N, counted from 1");
}

void parse_argument(const std::string& text, Shard& target) {
  const Strings parts = split(text, '/');
  if (parts.size() != 2) fail("'{}' is not of the form I/N", text);
  parse_argument(parts[0], target.index);
  parse_argument(parts[1], target.count);
  if (target.index < 1 || target.index > target.count) fail("'{}': I must be from 1 to N", text);
}

}  // namespace retrace
