#include <algorithm>
#include <map>
#include <set>

#include "manifest/manifest.hpp"
#include "manifest/names.hpp"

namespace retrace {
namespace {

TraceSource trace_of(const Manifest& manifest, const Case& one) {
  TraceSource trace{.file = resolve_path(manifest.fixture_root, one.fixture()),
                    .member = one.trace_archive.empty() ? "" : one.trace_file,
                    .download_url = one.download_url,
                    .sha256 = one.sha256};
  if (trace.download_url.ends_with('/')) trace.download_url += one.fixture();
  return trace;
}

Expectation expectation_of(const Manifest& manifest, const Case& one, const std::string& backend,
                           std::optional<CallNumber> call) {
  const auto path_of = [&](const std::string& golden) {
    return golden.empty() ? fs::path() : resolve_path(manifest.golden_root, golden);
  };
  const Goldens& own = one.on(backend).goldens_at(call);
  Expectation expected{.golden = path_of(own.golden),
                       .alternate_golden = path_of(own.alternate_golden),
                       .is_override = own.is_override,
                       .gate = one.on(backend).gate};
  // Backends that name one file share it, also through overrides, and the first of them writes it.
  expected.owner = *std::ranges::find_if(
      one.backends, [&](const std::string& other) { return one.on(other).goldens_at(call).golden == own.golden; });

  const auto add_foreign = [&](const std::string& other, const Goldens& goldens) {
    for (const std::string& golden : {goldens.golden, goldens.alternate_golden}) {
      if (golden.empty() || golden == own.golden || golden == own.alternate_golden) continue;
      fs::path file = path_of(golden);
      if (std::ranges::count(expected.foreign_goldens, file, &ForeignGolden::file) > 0) continue;
      expected.foreign_goldens.push_back({other, std::move(file)});
    }
  };
  for (const std::string& other : one.backends) add_foreign(other, one.on(other).goldens_at(call));
  add_foreign("the other backends", one.shared.goldens_at(call));
  return expected;
}

/// What the lanes of a case on one backend have in common.
Row row_of(const Manifest& manifest, const Case& one, const std::string& backend) {
  Row row{.manifest = manifest.file,
          .case_name = one.name,
          .trace = trace_of(manifest, one),
          .spec = one.spec,
          .fast_forward = one.on(backend).fast_forward,
          .timeout_seconds = one.timeout_seconds,
          .needs = one.needs,
          .expected = expectation_of(manifest, one, backend, one.spec.target_call)};
  for (const auto& [call, goldens] : one.shared.targets)
    row.targets[call] = expectation_of(manifest, one, backend, call);
  return row;
}

void flatten(const Node& node, const std::string& path, std::map<std::string, std::string>& settings) {
  if (node.items.empty()) settings[path] = node.text;
  for (std::size_t i = 0; i < node.items.size(); ++i) {
    flatten(node.items[i], path + "." + (node.is_map() ? node.items[i].key : std::to_string(i)), settings);
  }
}

std::map<std::string, std::string> settings_of(const Manifest& manifest, const Case& one, const Driver& driver) {
  std::map<std::string, std::string> settings;
  const Node& root = manifest.document.root;
  for (auto [section, name] : {std::pair("backends", driver.backend), std::pair("lanes", driver.lane)}) {
    const Node* definitions = root.find(section);
    for (Strings seen; definitions != nullptr && definitions->find(name) != nullptr && !contains(seen, name);) {
      const Node& definition = definitions->at(seen.emplace_back(name));
      flatten(definition, fmt::format("{}.{}", section, name), settings);
      if (const Node* base = definition.find("extends")) name = base->text;
    }
  }
  if (const Node* software = root.find("software_drivers")) flatten(*software, software->key, settings);
  if (!one.needs.empty()) settings["requires"] = one.needs.text();
  if (one.avoid_angle_lod_bias) settings["avoid_angle_llvmpipe_explicit_lod_bias"] = "true";
  const DriverPart& own = one.on(driver.backend).driver;
  for (const KnownMessage& known : own.known_messages) settings["known_messages"] += known.match + "\n";
  const std::string folder = manifest.file.parent_path();
  for (const auto& [name, value] : own.environment) {
    std::string& text = settings["env." + name] = value.value_or("null");
    for (std::size_t at = 0; (at = text.find(folder, at)) != std::string::npos; ++at) {
      text.replace(at, folder.size(), "{manifest}");
    }
  }
  return settings;
}

void put_in_lane(Row& row, const Case& one, Driver driver, const std::optional<Presets>& presets) {
  row.driver = std::move(driver);
  if (presets && one.spec.coherent_as_flush) row.driver.environment.merge(Environment(presets->for_coherent_maps));
  if (presets && one.avoid_angle_lod_bias) row.driver.angle_environment = presets->for_angle_lod_bias;
  const std::string& lane = row.driver.lane;
  const auto& reasons = one.on(row.driver.backend).expected_failures;
  for (const std::string& scope : {std::string(), lane}) {
    if (const auto reason = reasons.find(scope); reason != reasons.end())
      row.expected.expected_failure = reason->second;
  }
  if (one.ci) row.labels.emplace_back("in-ci");
  if (lane == kInproc || lane == kSpawn) row.labels.emplace_back("split");
  row.labels.insert(row.labels.end(), one.labels.begin(), one.labels.end());
}

}  // namespace

std::vector<Row> split_by_target(const Row& row) {
  if (row.targets.empty()) return {row};
  Row plain = row;
  plain.targets.clear();
  std::vector<Row> parts;
  for (const auto& [call, expected] : row.targets) {
    Row& part = parts.emplace_back(plain);
    part.spec.target_call = call;
    part.expected = expected;
    part.expected.expected_failure = row.expected.expected_failure;
  }
  return parts;
}

std::vector<Row> rows_of(const Manifest& manifest, const LoadOptions& options) {
  Strings names;
  std::map<std::string, std::set<std::string>> members;
  std::size_t count = 0;
  for (const Case& one : manifest.cases) {
    names.push_back(one.name);
    if (!one.trace_archive.empty()) members[one.trace_archive].insert(one.trace_file);
    count += one.backends.size() * one.lanes().size();
  }
  if (count > kMaxRows) fail_at({.file = manifest.file}, "has {} rows, and the limit is {}", count, kMaxRows);
  const Strings folders = folder_names(names, [](std::string_view name) { return std::string(name); });

  std::vector<Row> rows;
  const auto add_rows = [&](const Case& one, const std::string& backend, const Strings& lanes) {
    const Row common = row_of(manifest, one, backend);
    for (const std::string& lane : lanes) {
      Row& row = rows.emplace_back(common);
      put_in_lane(row, one, manifest.drivers.driver(backend, lane, options.driver, one.on(backend).driver),
                  options.driver.presets);
      row.settings = settings_of(manifest, one, row.driver);
      row.case_index = &one - manifest.cases.data();
      row.trace.shares_archive = members[one.trace_archive].size() > 1;
      name_row(row, one.name, folders[row.case_index]);
    }
  };
  if (const std::optional<MatrixRow>& job = options.matrix_row) {
    for (const std::string& name : job->cases) {
      const Case* one = manifest.find_case(name);
      if (one == nullptr || !contains(one->backends, job->backend)) {
        fail_at({.file = manifest.file}, "the matrix row is not of this manifest: no case {} runs on {}", name,
                job->backend);
      }
      add_rows(*one, job->backend, {job->lane.empty() ? kMonolith : job->lane});
    }
    return rows;
  }
  rows.reserve(count);
  for (const Case& one : manifest.cases) {
    for (const std::string& backend : one.backends) add_rows(one, backend, one.lanes());
  }
  return rows;
}

}  // namespace retrace
