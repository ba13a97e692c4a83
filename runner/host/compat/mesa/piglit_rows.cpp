#include "compat/mesa/piglit_rows.hpp"

#include <algorithm>
#include <utility>

#include "compat/mesa/piglit_checksums.hpp"
#include "compat/mesa/replay_options.hpp"
#include "manifest/names.hpp"

namespace retrace {
namespace {

bool is_replayed_on_vulkan(const fs::path& trace, const std::string& device_name) {
  const std::string extension = to_lower(trace.extension().string());
  if (extension == ".gfxr") return true;
  if (extension == ".trace") return false;
  return device_name.starts_with("vk-");
}

Strings drivers_named_by_environment() {
  Strings names;
  for (const char* variable : {"GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE"}) {
    if (const auto name = environment_variable(variable)) names.push_back(*name);
  }
  return names;
}

/// Where a trace lies, or is expected if it lies nowhere.
fs::path find_piglit_trace(const std::string& path, const fs::path& manifest, const fs::path& db_path) {
  if (!db_path.empty()) return fs::absolute(db_path / path);
  if (const auto folder = environment_variable("RETRACE_DB_PATH")) return fs::absolute(*folder) / path;
  fs::path usual = fs::absolute("replayer-db") / path;
  for (const fs::path& file : {usual, manifest.parent_path() / "replayer-db" / path, manifest.parent_path() / path}) {
    std::error_code ignored;
    if (fs::exists(file, ignored)) return file;
  }
  return usual;
}

Strings labels_for_ctest(const PiglitExpectation& expectation) {
  Strings labels = {"in-ci"};
  for (const std::string& label : expectation.labels) {
    // piglit's users chose their labels without knowing ours, so one that `ctest -L` would confuse is left out.
    if (built_in_label_in(label).empty() && !contains(labels, portable_name(label))) {
      labels.push_back(portable_name(label));
    }
  }
  return labels;
}

}  // namespace

Driver piglit_driver(const fs::path& trace, const std::string& device_name, const DriverChoice& choice) {
  const bool on_vulkan = is_replayed_on_vulkan(trace, device_name);
  const Strings named = drivers_named_by_environment();
  const bool on_zink = !on_vulkan && (contains(to_lower(device_name), "zink") || contains(named, "zink"));
  Driver driver = preset_driver(on_vulkan || on_zink ? kDirectVulkan : kDirectGles, kMonolith, choice);
  driver.follows_environment = true;
  if (choice.presets) return driver;
  // Where the environment names another driver than the device's name does, it wins, and the proof says so.
  if (!on_zink || std::ranges::count(named, "zink") != std::ssize(named)) driver.environment.clear();
  if (environment_variable("mesa_glthread")) driver.environment.erase("mesa_glthread");
  if (!on_zink) driver.proof = {};
  return driver;
}

std::string piglit_device_name(const std::string& given) {
  return given.empty() ? environment_variable("PIGLIT_REPLAY_DEVICE_NAME").value_or("") : given;
}

std::vector<Row> piglit_rows(const PiglitFile& file, const LoadOptions& options) {
  DriverChoice choice = options.driver;
  const std::string device =
      piglit_device_name(options.device_name.empty() ? std::exchange(choice.device, {}) : options.device_name);
  const std::vector<const PiglitTrace*> traces = file.traces_to_run(device);
  if (options.judges) file.require_known_checksums();
  const ToolSettings settings;
  Strings paths;
  // A "./" at the start would hide the row's folder.
  for (const PiglitTrace* trace : traces)
    paths.push_back(file.document().is_toml() ? fs::path(trace->path).lexically_normal().string() : trace->path);
  const Strings names = folder_names(paths, portable_name);

  std::vector<Row> rows;
  for (const PiglitTrace* trace : traces) {
    const std::string& name = names[rows.size()];
    const PiglitExpectation& expectation = *trace->on(device);
    Row& row = rows.emplace_back();
    row.manifest = fs::absolute(*file.document().path);
    row.case_name = trace->path;
    row.labels = labels_for_ctest(expectation);
    row.trace.file = find_piglit_trace(trace->path, row.manifest, options.db_path);
    if (!file.download_url().empty()) row.trace.download_url = file.download_url() + trace->path;
    try {
      row.spec = piglit_spec(trace->path, settings, expectation.replay_arguments);
    } catch (const Unsupported& error) {
      row.trace.unsupported = error.cause();
    }
    row.is_loopable = trace->is_loopable;
    row.driver = piglit_driver(trace->path, device, choice);
    row.expected.checksum = expectation.checksum;
    row.expected.checksum_device = device;
    row.expected.store_checksum = [manifest = row.manifest, path = trace->path, device](const std::string& checksum) {
      rewrite_checksum(manifest, path, device, checksum);
    };
    row.case_index = trace - file.traces().data();
    row.expected.owner = row.driver.backend;
    name_row(row, name, name);
  }
  return rows;
}

}  // namespace retrace
