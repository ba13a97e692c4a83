#include "compat/mesa/convert.hpp"

#include <algorithm>
#include <cctype>

#include "compat/mesa/piglit_rows.hpp"
#include "image/png.hpp"
#include "manifest/case_keys.hpp"
#include "manifest/names.hpp"
#include "manifest/node_text.hpp"

namespace retrace {
namespace {

std::string converted_name(const Row& row) { return row.folder.parent_path(); }
std::string converted_golden(const Row& row) { return converted_name(row) + ".png"; }

/// The folder that the trace's path in the traces.yml starts from.
fs::path db_folder_of(const Row& row) {
  const std::string& file = row.trace.file.native();
  return file.substr(0, file.size() - row.case_name.size());
}

/// A RenderDoc capture of either API may stand under any device, so only its replay shows where it belongs.
std::string converted_backend(const Row& row, const Result& result) {
  if (row.trace.file.extension() != ".rdc" || result.driver.renderer.empty()) return row.driver.backend;
  return result.driver.api == "Vulkan" || contains(result.driver.renderer, "zink") ? kDirectVulkan : kDirectGles;
}

/// A manifest ignores the caller's choice of driver, so the one that made the goldens is written into it.
std::string environment_lines() {
  std::string lines;
  for (const char* name : {"GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE", "LIBGL_ALWAYS_SOFTWARE", "mesa_glthread"}) {
    if (const auto value = environment_variable(name)) lines += fmt::format("    {}: {}\n", name, yaml_scalar(*value));
  }
  return lines.empty() ? "" : "  env:\n" + lines;
}

std::string case_lines(const Row& row, const Result& result, const fs::path& fixture_root) {
  std::string lines = fmt::format("  - name: {}\n", yaml_scalar(converted_name(row)));
  const auto add = [&](std::string_view key, const std::string& value) {
    lines += fmt::format("    {}: {}\n", key, value);
  };
  add("trace_file", yaml_scalar(row.trace.file.lexically_proximate(fixture_root)));
  if (!row.trace.download_url.empty()) add("download_url", yaml_scalar(row.trace.download_url));
  if (result.status == Status::pass && result.call) add("target_call", std::to_string(*result.call));
  for (const auto& [key, value] : picture_keys(row.spec)) add(key, value);
  add("golden", yaml_scalar(converted_golden(row)));
  add("ci_backends", fmt::format("[{}]", converted_backend(row, result)));
  Strings labels;
  for (const std::string& label : row.labels) {
    if (built_in_label_in(label).empty()) labels.push_back(yaml_scalar(label));
  }
  if (!labels.empty()) add("labels", fmt::format("[{}]", join(labels, ", ")));
  return lines;
}

std::string dropped_trace_lines(const PiglitFile& file, const std::string& device) {
  std::string lines;
  for (const PiglitTrace& trace : file.traces()) {
    const PiglitExpectation* expectation = trace.on(device);
    if (expectation == nullptr || !expectation->is_dropped()) continue;
    lines += fmt::format("#   {} ({})\n", yaml_scalar(trace.path), join(expectation->labels, ", "));
  }
  return lines.empty() ? "" : "# Left out, as their labels ask:\n" + lines;
}

void refuse_to_overwrite(const fs::path& file, const Conversion& conversion) {
  if (!fs::exists(file)) return;
  if (fs::equivalent(file, conversion.traces_yml)) fail_at({file}, "is the file to convert: name another with -o");
  if (!conversion.overwrite) fail_at({file}, "exists already: name another place, or replace it with --force");
}

/// Those that must run alone do so after the others.
std::vector<Result> replay_list(const PiglitFile& file, const Suite& suite, int jobs, RunObserver& observer) {
  const auto runs_alone = [&](const Row& row) {
    return file.traces()[row.case_index].on(row.expected.checksum_device)->runs_alone;
  };
  std::vector<Row> together;
  std::ranges::remove_copy_if(suite.rows(), std::back_inserter(together), runs_alone);
  const std::vector<Result> of_together = suite.run_rows(together, jobs, observer);
  std::vector<Result> results;
  auto next = of_together.begin();
  for (const Row& row : suite.rows()) results.push_back(runs_alone(row) ? suite.run_row(row, observer) : *next++);
  return results;
}

}  // namespace

std::vector<Result> convert_traces_yml(const Conversion& conversion, RunObserver& observer) {
  const PiglitFile file(Document::read(conversion.traces_yml));
  LoadOptions load = conversion.load;
  load.judges = false;
  std::vector<Row> rows = piglit_rows(file, load);
  const fs::path folder = fs::absolute(conversion.manifest).parent_path();
  const fs::path goldens = conversion.goldens.empty() ? folder / "goldens" : fs::absolute(conversion.goldens);
  refuse_to_overwrite(conversion.manifest, conversion);
  for (const Row& row : rows) refuse_to_overwrite(goldens / converted_golden(row), conversion);
  make_folder(goldens);

  const TemporaryFolder output;
  const bool is_unchecked = file.document().is_toml();
  RunOptions options{.output = output.path(), .load = load, .replay = ReplayMode::full};
  if (is_unchecked) options.update = UpdateMode::all;
  for (Row& row : rows) {
    row.spec.single_thread = false;  // A manifest has no such key.
    if (!is_unchecked) continue;
    row.expected.checksum.reset();
    row.expected.golden = goldens / converted_golden(row);
  }
  std::vector<Result> results = replay_list(file, Suite(rows, options), conversion.jobs, observer);

  const std::string& device = rows.front().expected.checksum_device;
  const fs::path fixture_root = db_folder_of(rows.front());
  std::string text = fmt::format(
      "# From {}, for the device {}.\n{}version: 1\nfixture_root: {}\ngolden_root: {}\n"
      "defaults:\n  eglretrace_windows: true  # As for the checksums.\n{}cases:\n",
      yaml_scalar(conversion.traces_yml.filename()), yaml_scalar(device),
      is_unchecked ? "# The goldens are one driver's pictures, and were not held against the list's checksums.\n" : "",
      yaml_scalar(fs::proximate(fixture_root, folder)), yaml_scalar(fs::proximate(goldens, folder)),
      environment_lines());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (results[i].status == Status::pass && !is_unchecked) {
      write_png(goldens / converted_golden(rows[i]), read_png(results[i].folder / "actual.png"), PngEffort::small);
    }
    if (rows[i].trace.unsupported.empty()) text += case_lines(rows[i], results[i], fixture_root);
  }
  write_file(conversion.manifest, text + dropped_trace_lines(file, device), true);
  return results;
}

}  // namespace retrace
