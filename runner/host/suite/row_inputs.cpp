#include "suite/row_inputs.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/lfs.hpp"
#include "cache/notes.hpp"
#include "store/store.hpp"
#include "store/transfer.hpp"

namespace retrace {
namespace {

/// Empty for a file that cannot be read.
std::string hash_of(const fs::path& file) {
  try {
    const auto pointer = read_lfs_pointer(file);
    return pointer ? pointer->sha256 : content_hash(file);
  } catch (const Error&) {
    return {};
  }
}

Strings hashes_of_goldens(const Expectation& expected) {
  Strings hashes;
  for (const fs::path& golden : {expected.golden, expected.alternate_golden}) {
    if (!golden.empty()) hashes.push_back(hash_of(golden));
  }
  return hashes;
}

void require_equal(const Json& made, const Json& wanted) {
  for (const Json& change : Json::diff(made, wanted)) {
    const Json::json_pointer path(change["path"].get<std::string>());
    const auto shown = [&](const Json& json) { return json.contains(path) ? json_text(json[path], -1) : "unset"; };
    const std::string key = join(split(path.to_string().substr(1), '/'), ".");
    fail("it was made with another {}: {}, and the case now has {}", key, shown(made), shown(wanted));
  }
}

void require_same_spec(const Result& result, const ReplaySpec& wanted) {
  const auto shown = [](std::optional<CallNumber> call) {
    return call ? fmt::format("call {}", *call) : "the last frame";
  };
  ReplaySpec made = result.spec;
  if (wanted.target_call && result.call && result.targets.empty()) made.target_call = result.call;
  if (made.target_call != wanted.target_call) {
    fail("it belongs to another call: it is of {}, and the case asks for {}", shown(made.target_call),
         shown(wanted.target_call));
  }
  const auto size_of = [](const ReplaySpec& spec) { return fmt::format("{}x{}", spec.width, spec.height); };
  require_equal({{"width or height", size_of(made)}}, {{"width or height", size_of(wanted)}});
  Json known = made;
  if (!result.inputs) {  // The first release stored only some members.
    const Json stored = read_json(result.folder / kResultFile).value("shot", Json::object());
    const Json all = wanted;
    for (const auto& member : all.items()) {
      if (!stored.contains(member.key())) known[member.key()] = member.value();
    }
  }
  require_equal(known, wanted);
}

void require_same_trace(const Result& result, const Row& row, const RowInputs& now) {
  const bool is_here = fs::exists(row.trace.file) && !read_lfs_pointer(row.trace.file);
  if (result.inputs) {
    const RowInputs& made = *result.inputs;
    const bool has_hashes = !made.fixture_sha256.empty() && !now.fixture_sha256.empty();
    const bool same_file = !has_hashes || made.fixture_sha256 == now.fixture_sha256;
    if (same_file && made.fixture == now.fixture && (has_hashes || !is_here)) return;
    if (!is_here) fail("it belongs to another trace than the present {}", now.fixture);
  }
  if (!is_here) return;
  // The same trace may have been packed anew.
  const std::string sha256 = store_trace(row.trace).sha256;
  if (result.trace_sha256 == sha256) return;
  fail("it belongs to another trace: its SHA-256 was {:.12}, and that of the trace in {} is {:.12}",
       result.trace_sha256, row.trace.file, sha256);
}

void require_same_driver(const RowInputs& made, const RowInputs& now) {
  const auto same = [](const LibraryFile& one, const LibraryFile& other) {
    const bool has_hashes = !one.sha256.empty() && !other.sha256.empty();
    return has_hashes ? one.sha256 == other.sha256 : one.file.filename() == other.file.filename();
  };
  if (!now.libraries.empty() && !std::ranges::equal(made.libraries, now.libraries, same)) {
    fail("it belongs to another library: it was not made with {} as that is now", now.libraries.front().file);
  }
  for (const auto& [option, value] : now.choices) {
    if (!made.choices.contains(option) || made.choices.at(option) != value) {
      fail("it belongs to another driver: it was not made with {} {}", option, value);
    }
  }
}

void require_same_targets(const RowInputs& made, const RowInputs& now) {
  for (const auto& [call, hashes] : made.target_goldens) {
    if (!now.target_goldens.contains(call)) fail("it belongs to other targets: call {} is no longer among them", call);
  }
  for (const auto& [call, hashes] : now.target_goldens) {
    if (!made.target_goldens.contains(call)) fail("it belongs to other targets: call {} was not among them", call);
    if (made.target_goldens.at(call) == hashes) continue;
    fail("it belongs to another golden: that of call {} has changed since the row ran", call);
  }
}

bool has_same_goldens(const Result& result, const RowInputs& now) {
  if (result.inputs) return result.inputs->golden_sha256 == now.golden_sha256;
  // The first release kept only a copy of the golden that it compared.
  const std::string copy = hash_of(result.folder / kGoldenFile);
  return now.golden_sha256.empty() || (copy.empty() && !result.approvable) || contains(now.golden_sha256, copy);
}

}  // namespace

RowInputs inputs_of(const Row& row) {
  const TraceSource& trace = row.trace;
  RowInputs inputs{
      .settings = row.settings,
      .fixture = std::string(trim(join({trace.file.filename(), trace.member, public_url(trace.download_url)}, " "))),
      .fixture_sha256 = hash_of(trace.file)};
  if (inputs.fixture_sha256.empty()) inputs.fixture_sha256 = trace.sha256;
  if (!row.expected.expected_failure.empty()) inputs.settings["expected_failure"] = row.expected.expected_failure;
  if (row.targets.empty()) inputs.golden_sha256 = hashes_of_goldens(row.expected);
  for (const auto& [call, expected] : row.targets)
    inputs.target_goldens[std::to_string(call)] = hashes_of_goldens(expected);
  for (const fs::path& library : {row.driver.egl_library, row.driver.gl_library}) {
    if (!library.empty()) inputs.libraries.push_back({library, library.is_absolute() ? hash_of(library) : ""});
  }
  if (!row.driver.device.empty()) inputs.choices["--device"] = row.driver.device;
  if (!row.driver.expected_renderer.empty()) inputs.choices["--expect-renderer"] = row.driver.expected_renderer;
  // A tree that the manifest names is among the settings, where it does not depend on the checkout.
  const auto names_tree = [](const auto& setting) { return setting.first.ends_with(".mesa"); };
  if (!row.driver.mesa.empty() && std::ranges::none_of(row.settings, names_tree))
    inputs.choices["--mesa"] = row.driver.mesa;
  return inputs;
}

void require_current(const Result& result, const Row& row, const RowInputs& now) {
  require_same_driver(result.inputs.value_or(RowInputs()), now);
  if (!result.inputs && result.trace_sha256.empty()) return;  // It says nothing else of where it came from.
  require_same_targets(result.inputs.value_or(RowInputs()), now);
  require_same_spec(result, row.spec);
  if (result.inputs) require_equal(result.inputs->settings, now.settings);
  if (result.gate != row.expected.gate) {
    require_equal(result_json(result)["gate"], result_json({.gate = row.expected.gate})["gate"]);
  }
  require_same_trace(result, row, now);
  if (result.checksum_device != row.expected.checksum_device) {
    fail("it belongs to another device: {}, not {}", result.checksum_device, row.expected.checksum_device);
  }
  require_equal({{"checksum", result.expected_checksum}}, {{"checksum", row.expected.checksum.value_or("")}});
  if (!has_same_goldens(result, now)) {
    fail("it belongs to another golden: {} has changed since the row ran", result.golden.filename());
  }
}

}  // namespace retrace
