#include "manifest/manifest.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "manifest/case_keys.hpp"
#include "manifest/trace_formats.hpp"

namespace retrace {
namespace {

/// Every row gets a copy of its case, of the defaults and of its driver, so these multiply as an alias does.
constexpr std::size_t kMaxRowBytes = std::size_t{512} << 20;

std::size_t weight_of(const Node& node) {
  std::size_t bytes = 32 + node.key.size() + node.text.size();
  for (const Node& item : node.items) bytes += weight_of(item);
  return bytes;
}

Dialect read_dialect(const Node& root) {
  const Node* version = root.find("version");
  if (version == nullptr) return Dialect::unversioned;
  if (parse_number(trim(version->text)) != 1) version->fail_as_not("1, the only version that this retrace reads");
  return Dialect::version_1;
}

/// For notes, for an editor's "$schema", and for a place to define anchors.
bool is_free_key(const std::string& key) {
  return key == "description" || key == "$schema" || key.starts_with("x-") || key.starts_with('.') ||
         key.starts_with('_');
}

void check_top_keys(const Node& root, Dialect dialect) {
  const Strings common = {"version", "defaults", "cases"};
  const Strings all = {"version",     "defaults", "cases", "fixture_root",
                       "golden_root", "backends", "lanes", "software_drivers"};
  for (const Node& entry : root.items) {
    if (contains(common, entry.key) || is_free_key(entry.key)) continue;
    if (!contains(all, entry.key)) entry.fail_as_unknown(all);
    if (dialect == Dialect::unversioned) fail_as_newer(entry);
  }
}

void read_roots(Manifest& manifest) {
  const fs::path folder = manifest.file.parent_path();
  const auto root = [&](std::string_view key, const fs::path& otherwise) {
    const Node* value = manifest.document.root.find(key);
    return value == nullptr ? otherwise : resolve_path(folder, value->as_path());
  };
  manifest.fixture_root = root("fixture_root", manifest.dialect == Dialect::unversioned ? folder / "fixtures" : folder);
  manifest.golden_root = root("golden_root", manifest.fixture_root);
}

void require_keys(const Manifest& manifest, const Case& one, bool needs_goldens) {
  const auto require = [&](std::string_view key, bool is_there) {
    if (!is_there) fail_at(one.node->place(), "{} is required for {}", key, one.name.empty() ? "each case" : one.name);
  };
  require("name", !one.name.empty());
  require("trace_file", !one.trace_file.empty());
  require("golden", !needs_goldens || !one.shared.goldens.golden.empty() || !one.shared.targets.empty());
  if (manifest.dialect == Dialect::unversioned) {
    require("trace_archive", !one.trace_archive.empty());
    for (const char* key : {"target_call", "width", "height"}) require(key, manifest.written(one, key) != nullptr);
  }
}

/// Settles which backends and lanes the case runs on.
void settle_matrix(const Manifest& manifest, Case& one) {
  const FormatSupport format = format_support(manifest.fixture_root / one.trace_file, one.spec.replayer);
  if (one.backends.empty()) one.backends = format.backends;
  if (manifest.dialect == Dialect::unversioned && manifest.written(one, "split") == nullptr) {
    one.split = one.ci && contains(format.lanes, kSpawn);
  }
  if (!one.ci && (one.verify || one.split)) {
    const char* key = one.verify ? "verify" : "split";
    fail_at(manifest.written(one, key)->place(), "{} is marked {} but has `ci: false`, so the {} matrix would drop it",
            one.name, key, key);
  }
  for (const std::string& backend : one.backends) {
    const std::string& preset = manifest.drivers.backend(backend).preset;
    if (preset.empty() || contains(format.backends, preset)) continue;
    fail_at(manifest.written(one, "ci_backends")->place(), "{} cannot run on {}: {} replays on {} only", one.name,
            backend, format.name, join(format.backends, ", "));
  }
  for (const std::string& lane : one.lanes()) {
    if (contains(format.lanes, manifest.drivers.lane(lane).preset)) continue;
    fail_at(one.node->place(), "{} cannot run in the {} lane: {} replays in {} only", one.name, lane, format.name,
            join(format.lanes, ", "));
  }
}

void read_cases(const Node& list, Manifest& manifest, bool needs_goldens) {
  Case defaults;
  if (manifest.dialect == Dialect::unversioned) {
    defaults.spec = ReplaySpec::like_eglretrace();
    defaults.shared.gate = {.metric = Metric::global, .local_check = {.enabled = false}};
  }
  if (const Node* node = manifest.document.root.find("defaults"); node != nullptr && !node->is_null()) {
    read_case_keys(*node, manifest, defaults);
  }
  if (list.is_null()) return;
  if (list.as_list().size() > kMaxCases) fail_at(list.place(), "more than {} cases, which is the limit", kMaxCases);
  std::size_t shared_weight = 0;
  for (const char* key : {"defaults", "backends", "lanes", "fixture_root", "golden_root"}) {
    if (const Node* node = manifest.document.root.find(key)) shared_weight += weight_of(*node);
  }
  std::size_t row_bytes = 0;
  std::unordered_map<std::string, int> lines;
  manifest.cases.reserve(list.items.size());
  for (const Node& node : list.items) {
    Case& one = manifest.cases.emplace_back(defaults);
    one.node = &node;
    read_case_keys(node, manifest, one);
    require_keys(manifest, one, needs_goldens);
    if (const auto [first, is_new] = lines.emplace(one.name, node.line); !is_new) {
      fail_at(node.place(), "duplicate trace case: {} is also on line {}", one.name, first->second);
    }
    settle_matrix(manifest, one);
    row_bytes += (shared_weight + weight_of(node)) * one.backends.size() * one.lanes().size();
    if (row_bytes > kMaxRowBytes) {
      fail_at(node.place(), "too large: with the defaults copied into each, the rows pass the limit of {} MiB",
              kMaxRowBytes >> 20);
    }
    read_backend_keys(manifest, one);
  }
}

}  // namespace

const BackendSettings& Case::on(const std::string& backend) const {
  const auto found = by_backend.find(backend);
  return found == by_backend.end() ? shared : found->second;
}

Strings Case::lanes() const {
  Strings all = {kMonolith};
  if (verify) all.emplace_back(kVerify);
  if (split) all.insert(all.end(), {kInproc, kSpawn});
  for (const std::string& lane : extra_lanes) {
    if (!contains(all, lane)) all.push_back(lane);
  }
  return all;
}

Manifest Manifest::read(const fs::path& path) { return from(Document::read(path)); }

Manifest Manifest::from(Document document, bool needs_goldens) {
  Manifest manifest{.document = std::move(document)};
  const Node& root = manifest.document.root;
  if (root.is_null()) fail_at({.file = *root.file}, "is empty: it has no cases");
  if (!root.is_map()) root.fail_as_not("a manifest: a map with the key 'cases'");
  if (root.find("traces") != nullptr)
    fail_at(root.place(), "is piglit's traces.yml or one of Mesa's lists; `retrace convert` makes a manifest of it");
  manifest.file = resolve_path(fs::current_path(), *root.file);
  manifest.dialect = read_dialect(root);
  check_top_keys(root, manifest.dialect);
  read_roots(manifest);
  manifest.drivers = read_driver_table(root, manifest.file.parent_path());
  const Node* cases = root.find("cases");
  const Node none;
  read_cases(cases != nullptr ? *cases : none, manifest, needs_goldens);
  return manifest;
}

const Case* Manifest::find_case(std::string_view name) const {
  const auto found = std::ranges::find(cases, name, &Case::name);
  return found == cases.end() ? nullptr : &*found;
}

const Node* Manifest::written(const Case& one, std::string_view key) const {
  if (const Node* own = one.node->find(key)) return own;
  const Node* defaults = document.root.find("defaults");
  return defaults == nullptr ? nullptr : defaults->find(key);
}

std::vector<fs::path> Manifest::named_files() const {
  std::set<fs::path> files;
  const auto add = [&](const Goldens& goldens) {
    for (const std::string& golden : {goldens.golden, goldens.alternate_golden}) {
      if (!golden.empty()) files.insert(resolve_path(golden_root, golden));
    }
  };
  const auto add_goldens = [&](const BackendSettings& settings) {
    add(settings.goldens);
    for (const auto& [call, goldens] : settings.targets) add(goldens);
  };
  for (const Case& one : cases) {
    files.insert(resolve_path(fixture_root, one.fixture()));
    add_goldens(one.shared);
    for (const auto& [backend, settings] : one.by_backend) add_goldens(settings);
  }
  return {files.begin(), files.end()};
}

fs::path resolve_path(const fs::path& root, const fs::path& path) {
  fs::path resolved = path.is_absolute() ? fs::path("/") : root;
  for (const fs::path& part : path.relative_path()) {
    if (part == "..") {
      std::error_code missing;
      if (fs::is_symlink(resolved, missing)) {
        if (fs::path target = fs::canonical(resolved, missing); !missing) resolved = std::move(target);
      }
      resolved = resolved.parent_path();
    } else if (part != "." && !part.empty()) {
      resolved /= part;
    }
  }
  return resolved;
}

}  // namespace retrace
