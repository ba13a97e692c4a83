#include "suite/approve.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/json.hpp"
#include "base/lfs.hpp"
#include "image/png.hpp"
#include "manifest/manifest_edit.hpp"
#include "store/store.hpp"
#include "suite/goldens.hpp"
#include "suite/row_commands.hpp"
#include "suite/row_inputs.hpp"

namespace retrace {
namespace {

struct FoundResult {
  Result result;
  fs::path output;
};

/// By case and backend.
using FoundResults = std::multimap<std::pair<std::string, std::string>, FoundResult>;

FoundResults monolith_results_in(const std::vector<fs::path>& outputs) {
  FoundResults found;
  for (const fs::path& output : outputs) {
    for (const Result& result : read_results(output)) {
      if (result.lane == kMonolith) found.insert({{result.case_name, result.backend}, {result, output}});
    }
  }
  return found;
}

std::string only_backend_that_differs(const std::vector<Row>& rows, const FoundResults& found) {
  std::set<std::string> backends;
  for (const Row& row : rows) {
    const auto entry = found.find({row.case_name, row.driver.backend});
    if (awaits_approval(entry->second.result)) backends.insert(row.driver.backend);
  }
  if (backends.size() > 1) {
    fail("--as-override: {} differ from their goldens; name one with --backend", fmt::join(backends, " and "));
  }
  return backends.empty() ? "" : *backends.begin();
}

bool holds_picture(const fs::path& file, const Image& picture) {
  try {
    return read_png(file) == picture;
  } catch (const Error&) {
    return false;
  }
}

/// Beside the shared golden, and relative to the golden root like it. No other picture is ever overwritten.
fs::path override_name(const Manifest& manifest, const Row& row, const Image& picture) {
  const Case* one = manifest.find_case(row.case_name);
  if (one == nullptr) fail_at({.file = manifest.file}, "no longer has the case {}", row.case_name);
  const std::vector<fs::path> named = manifest.named_files();
  for (int number = 1;; ++number) {
    fs::path name = fs::path(one->shared.goldens_at(row.spec.target_call).golden).replace_extension();
    name += fmt::format(".{}{}.png", row.driver.backend, number == 1 ? "" : fmt::format("-{}", number));
    const fs::path file = resolve_path(manifest.golden_root, name);
    if (std::ranges::count(named, file) == 0 && (!fs::exists(file) || holds_picture(file, picture))) return name;
  }
}

GoldenChange write_override(Row row, const Image& picture, const std::string& renderer) {
  edit_manifest(row.manifest, [&](const Manifest& manifest) {
    const fs::path name = override_name(manifest, row, picture);
    Manifest edited = with_override_golden(manifest, row.case_name, row.driver.backend, name, row.spec.target_call);
    // The golden comes first, so that the manifest never names a file that is not there.
    row.expected.golden = resolve_path(manifest.golden_root, name);
    write_golden(row, picture, renderer);
    return edited;
  });
  return {.file = row.expected.golden, .created = true, .detail = "added to backend_overrides"};
}

/// The result for one call's picture. Where there is none it is another, which require_current() then refuses.
Result result_at(const Result& result, std::optional<CallNumber> call) {
  const std::vector<Result> parts = split_by_target(result);
  const auto found = std::ranges::find(parts, call, &Result::call);
  return found == parts.end() ? parts.back() : *found;
}

/// Whether the row's golden is the picture of its writer among these results, as after an earlier approval of them.
bool golden_is_from(const FoundResults& found, const Row& row, const GoldenWriters& writers) {
  const Row* writer = writers.writer_for(row);
  if (writer == nullptr || writers.writes(row)) return false;
  const auto entry = found.find({writer->case_name, writer->driver.backend});
  if (entry == found.end()) return false;
  const Result written = result_at(entry->second.result, writers.call_for(row));
  return awaits_approval(written) && holds_picture(row.expected.golden, read_png(written.folder / kActualFile));
}

[[noreturn]] void fail_on_picture(const Result& result) {
  fail("it has no picture to trust: {}: {}", name_of(result.status), result.message);
}

void require_approvable(const Row& row, const Result& result, bool golden_may_differ, const LoadOptions& load) {
  if (!result.approvable) fail_on_picture(result);
  store_trace(row.trace);  // It must be there to be compared.
  RowInputs now = inputs_of(row);
  // Pictures come from other machines, so only a library that the user names and has here is compared.
  const bool names_driver = !load_arguments({.driver = load.driver}).empty();
  std::erase_if(now.libraries, [&](const LibraryFile& library) { return !names_driver || library.sha256.empty(); });
  if (golden_may_differ) now.golden_sha256 = result.inputs.value_or(RowInputs()).golden_sha256;
  require_current(result, row, now);
}

/// `row` and `found` are of one picture.
std::optional<GoldenChange> approve_row(const Row& row, const FoundResult& found, const FoundResults& all_found,
                                        const GoldenWriters& writers, const ApproveOptions& options) {
  const Result& result = found.result;
  if (result.status == Status::skip) return std::nullopt;
  if (!row.expected.expected_failure.empty()) {
    if (result.status != Status::fail) return std::nullopt;
    fail("the row is expected to fail ({}), so its picture is no golden", row.expected.expected_failure);
  }
  const bool passed = result.status == Status::pass || result.status == Status::flake;
  if (row.expected.checksum) {
    if (options.as_override) fail("a traces.yml has no overrides; its checksums are those of one device already");
    if (result.approvable && result.actual_checksum.empty()) fail("it was not made from a traces.yml");
    if ((passed || result.approvable) && result.actual_checksum == to_lower(*row.expected.checksum))
      return std::nullopt;
    require_approvable(row, result, false, options.load);
    return write_checksum(row, result.actual_checksum);
  }

  if (!passed && !result.approvable) fail_on_picture(result);
  const Image picture = read_png(result.folder / kActualFile);
  const std::string& renderer = result.driver.renderer;
  const Verdict verdict = judge(row.expected, picture, renderer);
  if (!verdict.golden_is_stale || (passed && !wants_writing(UpdateMode::changed, row, verdict))) return std::nullopt;
  // The picture that a Git LFS pointer stands for may well be right.
  if (const fs::path& golden = row.expected.golden; fs::exists(golden) && read_lfs_pointer(golden))
    fail_on_lfs_pointer(golden);
  require_approvable(row, result, golden_is_from(all_found, row, writers), options.load);
  const bool writes = writers.writes(row);
  if (options.as_override && !(writes && row.expected.is_override)) return write_override(row, picture, renderer);
  if (writes) return write_golden(row, picture, renderer);
  fail("{}\n{} If this backend's picture is right too, give it a golden of its own:\n  {}", verdict.message,
       writers.explain(row), approve_line(row, found.output, options.load, true));
}

}  // namespace

Approval approve(const std::vector<Row>& all_rows, const ApproveOptions& options) {
  const GoldenWriters writers(all_rows);
  FoundResults found = monolith_results_in(options.outputs);

  std::vector<Row> rows = select_rows(all_rows, options.selection);
  std::erase_if(rows, [&](const Row& row) {
    return !is_monolith(row) || !found.contains({row.case_name, row.driver.backend});
  });
  if (rows.empty()) {
    fail("there is no result of the monolith lane for the chosen rows of {} in {}", options.manifest,
         fmt::join(options.outputs, ", "));
  }
  if (options.as_override && options.selection.backends.empty()) {
    const std::string backend = only_backend_that_differs(rows, found);
    std::erase_if(rows, [&](const Row& row) { return row.driver.backend != backend; });
  }
  // The other backends are held against the fresh goldens.
  std::stable_partition(rows.begin(), rows.end(), [&](const Row& row) { return writers.writes_any(row); });

  Approval approval;
  for (const Row& row : rows) {
    const auto [first, end] = found.equal_range({row.case_name, row.driver.backend});
    const auto& [result, output] = first->second;
    if (std::next(first) != end) {
      approval.refusals.push_back(fmt::format("{}: there are two results, in {} and in {}", row.test_name,
                                              result.folder, std::next(first)->second.result.folder));
      continue;
    }
    for (const Row& part : split_by_target(row)) {
      try {
        FoundResult picture{result_at(result, part.spec.target_call), output};
        picture.result.change = approve_row(part, picture, found, writers, options);
        if (picture.result.change) approval.approved.push_back(picture.result);
      } catch (const Error& error) {
        const bool is_of_target = !row.targets.empty() && result.approvable;
        const std::string target = is_of_target ? fmt::format(", call {}", part.spec.target_call.value_or(0)) : "";
        approval.refusals.push_back(fmt::format("{}{}: {}", row.test_name, target, error.what()));
        if (!result.approvable) break;
      }
    }
  }
  return approval;
}

}  // namespace retrace
