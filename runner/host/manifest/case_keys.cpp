// Every key of a case, and what it sets.
#include "manifest/case_keys.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/image.hpp"
#include "manifest/names.hpp"

namespace retrace {
namespace {

/// Where a key's value goes.
struct Destination {
  const Manifest& manifest;
  Case& one;
  BackendSettings& settings;
};

struct CaseKey {
  std::string_view name;
  Dialect since;
  bool per_backend;  ///< backend_overrides may restate it.
  void (*read)(const Node&, const Destination&);
};

int read_pixels(const Node& node) { return static_cast<int>(node.as_integer(0, kMaxImageSide)); }

std::string read_optional_path(const Node& node) {
  return node.is_null() || (node.is_scalar() && node.text.empty()) ? "" : node.as_path();
}

bool is_second_of(const Node& node, std::string_view first, std::string_view second) {
  if (node.text != first && node.text != second) node.fail_as_not(fmt::format("{} or {}", first, second));
  return node.text == second;
}

Strings read_distinct_names(const Node& node) {
  Strings names = node.as_names();
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) fail_at(node.place(), "{} contains duplicates: '{}'", node.key, name);
  }
  return names;
}

void read_backends(const Node& node, const Destination& to) {
  if (!node.is_null() && (!node.is_list() || node.items.empty())) node.fail_as_not("a list of one backend or more");
  to.one.backends = node.is_null() ? Strings() : read_distinct_names(node);
  for (const Node& item : node.items) to.manifest.drivers.backend(item.text, item.place());
}

void read_lanes(const Node& node, const Destination& to) {
  to.one.extra_lanes = read_distinct_names(node);
  for (const std::string& lane : to.one.extra_lanes) to.manifest.drivers.lane(lane, node.place());
}

void read_labels(const Node& node, const Destination& to) {
  to.one.labels = read_distinct_names(node);
  for (const std::string& label : to.one.labels) {
    if (contains(label, ";")) fail_at(node.place(), "the label '{}' holds ';', at which CTest would split it", label);
    std::string_view taken = built_in_label_in(label);
    for (const auto* definitions : {&to.manifest.drivers.backends, &to.manifest.drivers.lanes}) {
      for (const Definition& definition : *definitions) {
        if (contains(label, definition.name)) taken = definition.name;
      }
    }
    if (taken.empty()) continue;
    fail_at(node.place(), "the label '{}' holds the built-in label '{}', so `ctest -L` could not tell them apart",
            label, taken);
  }
}

void read_local_check(const Node& node, const Destination& to) {
  using Mode = LocalCheck::Mode;
  LocalCheck& check = to.settings.gate.local_check;
  const std::map<std::string, Mode> modes = {
      {"auto", Mode::automatic}, {"strict", Mode::strict}, {"tolerant", Mode::tolerant}};
  if (!node.is_map()) {
    const bool names_mode = modes.contains(node.text);
    if (!names_mode && !node.truth()) node.fail_as_not("true, false, auto, strict or tolerant");
    check.enabled = names_mode || node.as_bool();
    if (names_mode) check.mode = modes.at(node.text);
    return;
  }
  node.allow_keys({"enabled", "mode", "tolerance", "min_patch"});
  check.enabled = node.find("enabled") == nullptr || node.at("enabled").as_bool();
  if (const Node* value = node.find("mode")) {
    if (!modes.contains(value->text)) value->fail_as_not("auto, strict or tolerant");
    check.mode = modes.at(value->text);
    if (check.mode == Mode::strict && (node.find("tolerance") != nullptr || node.find("min_patch") != nullptr)) {
      fail_at(node.place(), "tolerance and min_patch tune the tolerant check, so they cannot go with mode: strict");
    }
  }
  if (const Node* value = node.find("tolerance")) check.tolerance = static_cast<int>(value->as_integer(0, 255));
  if (const Node* value = node.find("min_patch"))
    check.min_patch = static_cast<int>(value->as_integer(1, kMaxImagePixels));
}

Rect read_rectangle(const Node& node) {
  const Strings keys = {"x", "y", "width", "height"};
  if (node.is_map()) {
    node.allow_keys(keys);
  } else if (node.items.size() != keys.size()) {
    node.fail_as_not("a rectangle: {x, y, width, height} or a list of those four numbers");
  }
  const auto part = [&](std::size_t index, int least) {
    return static_cast<int>(
        (node.is_map() ? node.at(keys[index]) : node.items[index]).as_integer(least, kMaxImageSide));
  };
  return {part(0, 0), part(1, 0), part(2, 1), part(3, 1)};
}

void read_ignore(const Node& node, const Destination& to) {
  to.settings.gate.ignore.clear();
  for (const Node& item : node.as_list()) to.settings.gate.ignore.push_back(read_rectangle(item));
}

void read_sha256(const Node& node, const Destination& to) {
  to.one.sha256 = to_lower(node.text);
  if (node.text.size() != 64 || to.one.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    node.fail_as_not("64 hexadecimal digits");
  }
}

void read_download_url(const Node& node, const Destination& to) {
  to.one.download_url = node.as_name();
  const std::string url = to_lower(node.text);
  if (!url.starts_with("http://") && !url.starts_with("https://") && !url.starts_with("file://")) {
    node.fail_as_not("a URL that starts with http://, https:// or file://");
  }
}

/// A reason for all backends. The form that names backends is for read_backend_keys().
void read_expected_failure(const Node& node, const Destination& to) {
  const bool in_override = &to.settings != &to.one.shared;
  if (node.is_map() && !in_override) {
    to.settings.expected_failures.clear();
  } else {
    to.settings.expected_failures[""] = node.as_reason();
  }
}

void read_messages(const Node& node, const Destination& to) {
  const bool in_override = &to.settings != &to.one.shared;
  if (!node.is_map() || in_override) read_known_messages(node, to.settings.driver.known_messages);
}

/// An override restates only the targets that it names.
void read_targets(const Node& node, const Destination& to) {
  const bool in_override = &to.settings != &to.one.shared;
  if (!node.is_list() || node.items.empty()) node.fail_as_not("a list of one {call, golden} or more");
  if (node.items.size() > kMaxTargets) fail_at(node.place(), "more than {} targets, which is the limit", kMaxTargets);
  std::set<CallNumber> seen;
  for (const Node& item : node.items) {
    if (!item.is_map()) fail_at(item.place(), "each of targets must be a map with the keys call and golden");
    item.allow_keys({"call", "golden", "alternate_golden"});
    const auto call = static_cast<CallNumber>(item.at("call").as_integer(0, INT64_MAX));
    if (!seen.insert(call).second) fail_at(item.place(), "targets names call {} twice", call);
    if (in_override && !to.settings.targets.contains(call)) {
      fail_at(item.place(), "the override names call {}, which is not among the targets of {}", call, to.one.name);
    }
    const Node* alternate = item.find("alternate_golden");
    to.settings.targets[call] = {item.at("golden").as_path(), alternate == nullptr ? "" : alternate->as_path(),
                                 in_override};
  }
  to.one.spec.target_call = to.settings.targets.rbegin()->first;
}

constexpr Dialect kBoth = Dialect::unversioned;
constexpr Dialect kV1 = Dialect::version_1;
constexpr double kLongestTimeout = 1e6;

// clang-format off
#define RETRACE_READ(statement) []([[maybe_unused]] const Node& v, [[maybe_unused]] const Destination& to) { statement; }
constexpr CaseKey kCaseKeys[] = {
    {"name",              kBoth, false, RETRACE_READ(to.one.name = v.as_name())},
    {"trace_archive",     kBoth, false, RETRACE_READ(to.one.trace_archive = read_optional_path(v))},
    {"trace_file",        kBoth, false, RETRACE_READ(to.one.trace_file = v.as_path())},
    {"golden",            kBoth, true,  RETRACE_READ(to.settings.goldens.golden = v.as_path())},
    {"alternate_golden",  kBoth, true,  RETRACE_READ(to.settings.goldens.alternate_golden = read_optional_path(v))},
    {"target_call",       kBoth, false, RETRACE_READ(to.one.spec.target_call = v.as_integer(0, INT64_MAX))},
    {"width",             kBoth, false, RETRACE_READ(to.one.spec.width = read_pixels(v))},
    {"height",            kBoth, false, RETRACE_READ(to.one.spec.height = read_pixels(v))},
    {"ssim_threshold",    kBoth, true,  RETRACE_READ(to.settings.gate.threshold = v.as_number(0, 1))},
    {"crop_x",            kBoth, false, RETRACE_READ(to.settings.gate.crop.x = read_pixels(v))},
    {"crop_y",            kBoth, false, RETRACE_READ(to.settings.gate.crop.y = read_pixels(v))},
    {"crop_width",        kBoth, false, RETRACE_READ(to.settings.gate.crop.width = read_pixels(v))},
    {"crop_height",       kBoth, false, RETRACE_READ(to.settings.gate.crop.height = read_pixels(v))},
    {"timeout_seconds",   kBoth, false, RETRACE_READ(to.one.timeout_seconds = v.as_number(0.001, kLongestTimeout))},
    {"ci",                kBoth, false, RETRACE_READ(to.one.ci = v.as_bool())},
    {"ci_backends",       kBoth, false, read_backends},
    {"verify",            kBoth, false, RETRACE_READ(to.one.verify = v.as_bool())},
    {"split",             kBoth, false, RETRACE_READ(to.one.split = v.as_bool())},
    {"backend_overrides", kBoth, false, RETRACE_READ()},
    {"derived_from",      kBoth, false, RETRACE_READ()},
    {"coherent_as_flush", kBoth, false, RETRACE_READ(to.one.spec.coherent_as_flush = v.as_bool())},
    {"avoid_angle_llvmpipe_explicit_lod_bias", kBoth, false, RETRACE_READ(to.one.avoid_angle_lod_bias = v.as_bool())},

    {"ssim_metric",       kV1, false, RETRACE_READ(to.settings.gate.metric =
                                          is_second_of(v, "windowed", "global") ? Metric::global : Metric::windowed)},
    {"targets",           kV1, true,  read_targets},
    {"local_check",       kV1, true,  read_local_check},
    {"ignore",            kV1, true,  read_ignore},
    {"expected_failure",  kV1, true,  read_expected_failure},
    {"known_messages",    kV1, true,  read_messages},
    {"env",               kV1, true,  RETRACE_READ(read_environment(v, to.manifest.file.parent_path(),
                                                                    to.settings.driver.environment))},
    {"requires",          kV1, false, RETRACE_READ(to.one.needs = read_requirements(v))},
    {"labels",            kV1, false, read_labels},
    {"lanes",             kV1, false, read_lanes},
    {"snapshot_from",     kV1, false, RETRACE_READ(to.one.spec.snapshot_window = is_second_of(v, "framebuffer", "window"))},
    {"window_samples",    kV1, false, RETRACE_READ(to.one.spec.window_samples = static_cast<int>(v.as_integer(0, 64)))},
    {"eglretrace_windows", kV1, false, RETRACE_READ(to.one.spec.eglretrace_windows = v.as_bool())},
    {"fast_forward",      kV1, true,  RETRACE_READ(to.settings.fast_forward = v.as_bool())},
    {"replayer",          kV1, false, RETRACE_READ(to.one.spec.replayer = v.as_name())},
    {"download_url",      kV1, false, read_download_url},
    {"sha256",            kV1, false, read_sha256},
};
#undef RETRACE_READ
// clang-format on

void read_keys(const Node& node, const Destination& to) {
  const bool in_override = &to.settings != &to.one.shared;
  const auto applies = [&](const CaseKey& key) { return key.per_backend || !in_override; };
  for (const Node& entry : node.as_map()) {
    const CaseKey* key = std::ranges::find(kCaseKeys, entry.key, &CaseKey::name);
    if (key != std::end(kCaseKeys) && applies(*key)) {
      if (key->since > to.manifest.dialect) fail_as_newer(entry);
      key->read(entry, to);
      continue;
    }
    Strings known;
    for (const CaseKey& other : kCaseKeys) {
      if (applies(other) && other.since <= to.manifest.dialect) known.emplace_back(other.name);
    }
    if (key == std::end(kCaseKeys)) entry.fail_as_unknown(known);
    fail_at(entry.place(), "backend_overrides may only restate {}; not {}", join(known, ", "), entry.key);
  }
}

/// The first of the keys that a case of one picture has in the place of `targets`, or null.
const Node* key_of_one_picture(const Node& node) {
  for (const char* key : {"golden", "alternate_golden", "target_call"}) {
    if (const Node* entry = node.find(key)) return entry;
  }
  return nullptr;
}

void refuse_beside_targets(const Node& node) {
  if (const Node* entry = key_of_one_picture(node)) {
    fail_at(entry->place(), "{} does not go with targets, where each target has its own call and golden", entry->key);
  }
}

BackendSettings& own_settings(Case& one, const std::string& backend) {
  return one.by_backend.try_emplace(backend, one.shared).first->second;
}

void require_backend(const Node& entry, const std::string& backend, std::string_view key, const Manifest& manifest,
                     const Case& one) {
  manifest.drivers.backend(backend, entry.place());
  if (contains(one.backends, backend)) return;
  fail_at(entry.place(), "{} names {}, but {} does not run it (ci_backends: {})", key, backend, one.name,
          join(one.backends, ", "));
}

void read_overrides(const Node& overrides, const Manifest& manifest, Case& one) {
  if (!overrides.is_map() || overrides.items.empty()) overrides.fail_as_not("a map of one backend or more");
  for (const Node& entry : overrides.items) {
    require_backend(entry, entry.key, overrides.key, manifest, one);
    if (!entry.is_map() || entry.items.empty()) entry.fail_as_not("a map of one key or more");
    BackendSettings& settings = own_settings(one, entry.key);
    if (!settings.targets.empty()) refuse_beside_targets(entry);
    if (entry.find("golden") != nullptr) settings.goldens = {.is_override = true};
    read_keys(entry, {manifest, one, settings});
    if (const Node* alternate = entry.find("alternate_golden")) {
      alternate->as_path();
      if (settings.goldens.is_override) continue;
      fail_at(alternate->place(), "the override for {} sets alternate_golden without golden; give both", entry.key);
    }
  }
}

/// Keys are BACKEND or BACKEND.LANE. One in `defaults` passes over the cases that do not run it.
void read_failures_by_backend(const Node& failures, const Manifest& manifest, Case& one) {
  const bool is_default = one.node->find(failures.key) == nullptr;
  for (const Node& entry : failures.items) {
    const std::size_t dot = entry.key.find('.');
    const std::string backend = manifest.drivers.backend(entry.key.substr(0, dot), entry.place()).name;
    const std::string lane =
        dot == std::string::npos ? "" : manifest.drivers.lane(entry.key.substr(dot + 1), entry.place()).name;
    if (!is_default) require_backend(entry, backend, failures.key, manifest, one);
    if (!is_default && !lane.empty() && !contains(one.lanes(), lane)) {
      fail_at(entry.place(), "expected_failure names the lane {}, but {} does not run in it", lane, one.name);
    }
    std::string reason = entry.as_reason();
    if (contains(one.backends, backend)) own_settings(one, backend).expected_failures[lane] = std::move(reason);
  }
}

}  // namespace

void read_case_keys(const Node& node, const Manifest& manifest, Case& one) {
  const bool has_targets = node.find("targets") != nullptr;
  // A case's way to name its pictures replaces the other way in `defaults`.
  if (has_targets || (!one.shared.targets.empty() && key_of_one_picture(node) != nullptr)) {
    one.shared.goldens = {};
    one.shared.targets.clear();
    one.spec.target_call.reset();
  }
  read_keys(node, {manifest, one, one.shared});
  if (has_targets) refuse_beside_targets(node);
}

void read_backend_keys(const Manifest& manifest, Case& one) {
  if (const Node* failures = manifest.written(one, "expected_failure"); failures != nullptr && failures->is_map()) {
    read_failures_by_backend(*failures, manifest, one);
  }
  for (const Node* holder : {manifest.document.root.find("defaults"), one.node}) {
    const Node* messages = holder == nullptr ? nullptr : holder->find("known_messages");
    if (messages == nullptr || !messages->is_map()) continue;
    for (const Node& entry : messages->items) {
      manifest.drivers.backend(entry.key, entry.place());
      std::vector<KnownMessage> unused;
      read_known_messages(
          entry, contains(one.backends, entry.key) ? own_settings(one, entry.key).driver.known_messages : unused);
    }
  }
  if (const Node* overrides = manifest.written(one, "backend_overrides");
      overrides != nullptr && !overrides->is_null()) {
    read_overrides(*overrides, manifest, one);
  }
}

std::map<std::string, std::string> picture_keys(const ReplaySpec& spec) {
  std::map<std::string, std::string> keys;
  if (spec.snapshot_window) keys["snapshot_from"] = "window";
  if (spec.window_samples) keys["window_samples"] = std::to_string(*spec.window_samples);
  return keys;
}

void fail_as_newer(const Node& entry) {
  fail_at(entry.place(),
          "'{}' is not a key of a MobileGL manifest; add `version: 1` to use it, which also changes "
          "the default SSIM, `split` and the roots",
          entry.key);
}

}  // namespace retrace
