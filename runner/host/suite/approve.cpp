#include "suite/approve.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/json.hpp"
#include "base/lfs.hpp"
#include "image/png.hpp"
#include "manifest/manifest_edit.hpp"
#include "suite/goldens.hpp"
#include "suite/row_commands.hpp"
#include "suite/row_job.hpp"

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

void require_same_spec(const Row& row, const Result& result) {
  const std::optional<CallNumber>& call = row.spec.target_call;
  if (call ? result.call != call : result.spec.target_call.has_value()) {
    fail("it belongs to another call: its picture is of call {}, and the case asks for {}", result.call.value_or(0),
         call ? fmt::format("call {}", *call) : "the last frame");
  }
  const Json made = result.spec;
  const Json wanted = row.spec;
  for (const auto& [key, value] : wanted.items()) {
    if (key != "target_call" && made[key] != value) fail("it was made with other {} than the case has now", key);
  }
}

void require_same_trace(const Row& row, const Result& result) {
  const std::string sha256 = store_trace(row.trace).sha256;
  if (result.trace_sha256 == sha256) return;
  fail("it belongs to another trace: its SHA-256 was {:.12}, and that of the trace in {} is {:.12}",
       result.trace_sha256, row.trace.file, sha256);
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
    fs::path name = fs::path(one->shared.golden).replace_extension();
    name += fmt::format(".{}{}.png", row.driver.backend, number == 1 ? "" : fmt::format("-{}", number));
    const fs::path file = resolve_path(manifest.golden_root, name);
    if (std::ranges::count(named, file) == 0 && (!fs::exists(file) || holds_picture(file, picture))) return name;
  }
}

GoldenChange write_override(Row row, const Image& picture) {
  edit_manifest(row.manifest, [&](const Manifest& manifest) {
    const fs::path name = override_name(manifest, row, picture);
    Manifest edited = with_override_golden(manifest, row.case_name, row.driver.backend, name);
    // The golden comes first, so that the manifest never names a file that is not there.
    row.expected.golden = resolve_path(manifest.golden_root, name);
    write_golden(row, picture);
    return edited;
  });
  return {.file = row.expected.golden, .created = true, .detail = "added to backend_overrides"};
}

std::optional<GoldenChange> approve_checksum(const Row& row, const Result& result, bool as_override) {
  if (as_override) fail("a traces.yml has no overrides; its checksums are those of one device already");
  if (result.actual_checksum.empty()) fail("it was not made from a traces.yml");
  if (result.checksum_device != row.expected.checksum_device) {
    fail("it belongs to another device: {}, not {}", result.checksum_device, row.expected.checksum_device);
  }
  require_same_trace(row, result);
  return write_checksum(row, result.actual_checksum);
}

std::optional<GoldenChange> approve_row(const Row& row, const FoundResult& found, const GoldenWriters& writers,
                                        const ApproveOptions& options) {
  const Result& result = found.result;
  const bool passed = counts_as_passed(result.status);
  if (!row.expected.expected_failure.empty()) {
    if (result.status != Status::fail) return std::nullopt;
    fail("the row is expected to fail ({}), so its picture is no golden", row.expected.expected_failure);
  }
  if (!result.approvable) fail("it has no picture to trust: {}: {}", name_of(result.status), result.message);
  require_same_spec(row, result);
  if (row.expected.checksum) return approve_checksum(row, result, options.as_override);

  const Image picture = read_png(result.folder / kActualFile);
  const Verdict verdict = judge(row.expected, picture);
  if (passed && !wants_writing(UpdateMode::changed, row, verdict)) return std::nullopt;
  // The picture that a Git LFS pointer stands for may well be right.
  if (const fs::path& golden = row.expected.golden; fs::exists(golden) && read_lfs_pointer(golden))
    fail_on_lfs_pointer(golden);
  require_same_trace(row, result);
  if (!verdict.golden_is_stale) return std::nullopt;

  const bool writes = writers.writes(row);
  if (options.as_override && !(writes && row.expected.is_override)) return write_override(row, picture);
  if (writes) return write_golden(row, picture);
  fail("{}\n{} If this backend's picture is right too, give it a golden of its own:\n  {}", verdict.message,
       writers.explain(row), approve_line(row, found.output, options.load, true));
}

}  // namespace

Approval approve(const ApproveOptions& options) {
  const std::vector<Row> all_rows = load_rows(options.manifest, options.load);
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
  std::stable_partition(rows.begin(), rows.end(), [&](const Row& row) { return writers.writes(row); });

  Approval approval;
  for (const Row& row : rows) {
    const auto [first, end] = found.equal_range({row.case_name, row.driver.backend});
    Result& result = first->second.result;
    try {
      if (std::next(first) != end) {
        fail("there are two results, in {} and in {}", result.folder, std::next(first)->second.result.folder);
      }
      result.change = approve_row(row, first->second, writers, options);
      if (result.change) approval.approved.push_back(result);
    } catch (const Error& error) {
      approval.refusals.push_back(fmt::format("{}: {}", row.test_name, error.what()));
    }
  }
  return approval;
}

}  // namespace retrace
