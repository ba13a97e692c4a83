#include "compat/mobilegl/case_text.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>

#include "manifest/node_text.hpp"

namespace retrace {
namespace {

constexpr const char* kMobileGlFixtures = "tools/trace_replay/fixtures";

bool names_a_fixture(std::string_view key) {
  return key == "trace_archive" || key == "golden" || key == "alternate_golden";
}

/// A number or a truth value in JSON's spelling, or nothing for text.
std::optional<std::string> literal_of(const Node& node) {
  const bool is_text =
      names_a_fixture(node.key) || node.key == "name" || node.key == "trace_file" || node.key == "sha256";
  if (node.quoted || is_text) return std::nullopt;
  if (const auto whole = parse_integer(node.text)) return std::to_string(*whole);
  if (const auto number = parse_number(node.text)) {
    const std::string text = fmt::to_string(*number);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  }
  if (const std::optional<bool> truth = node.truth()) return *truth ? "true" : "false";
  return std::nullopt;
}

std::string json_of(const Node& node) {
  if (node.is_null()) return "null";
  if (node.is_scalar()) {
    std::optional<std::string> literal = literal_of(node);
    return literal ? std::move(*literal) : json_quoted(node.text, true);
  }
  Strings parts;
  for (const Node& item : node.items)
    parts.push_back((node.is_map() ? json_quoted(item.key, true) + ":" : "") + json_of(item));
  return node.is_map() ? "{" + join(parts, ",") + "}" : "[" + join(parts, ",") + "]";
}

/// MobileGL's script passes a quoted number on as text. A `version: 1` manifest gives the number.
std::string case_value_json(const Manifest& manifest, const Node& entry) {
  if (!entry.quoted || manifest.dialect == Dialect::unversioned || !parse_number(entry.text)) return json_of(entry);
  Node number = entry;
  number.quoted = false;
  return json_of(number);
}

void refuse_inexpressible(const Manifest& manifest, const Case& one, std::string_view format) {
  if (!one.shared.targets.empty()) {
    fail_at(manifest.written(one, "targets")->place(), "{} cannot express the targets of {}", format, one.name);
  }
  const Node* overrides = manifest.written(one, "backend_overrides");
  if (overrides == nullptr || overrides->is_null()) return;
  fail_at(overrides->place(),
          "{} cannot express the backend_overrides of {}, and would hold a backend against "
          "another's golden",
          format, one.name);
}

/// What stands before the paths of traces and of goldens.
struct ListedRoots {
  ListedRoots(const Manifest& manifest, const std::optional<std::string>& chosen) {
    const auto from_here = [](const fs::path& root) { return root.lexically_proximate(fs::current_path()).native(); };
    traces = chosen                                     ? *chosen
             : manifest.dialect == Dialect::unversioned ? kMobileGlFixtures
                                                        : from_here(manifest.fixture_root);
    traces.erase(traces.find_last_not_of("/\\") + 1);
    goldens = manifest.golden_root == manifest.fixture_root ? traces : from_here(manifest.golden_root);
    keeps_absolute = manifest.dialect != Dialect::unversioned;
  }

  std::string path_of(const Node& file) const {
    if (keeps_absolute && file.text.starts_with('/')) return file.text;
    return (file.key.ends_with("golden") ? goldens : traces) + "/" + file.text;
  }

  std::string traces;
  std::string goldens;
  bool keeps_absolute = false;
};

std::string cmake_quoted(std::string text) {
  std::ranges::replace(text, '\\', '/');
  return '"' + join(split(text, '"'), "\\\"") + '"';
}

std::string cmake_arguments(const Manifest& manifest, const Case& one, const ListedRoots& roots) {
  std::string text = "(" + cmake_quoted(one.name) + "\n";
  for (const std::string_view key :
       {"trace_archive", "trace_file", "golden", "alternate_golden", "target_call", "width", "height", "ssim_threshold",
        "crop_x", "crop_y", "crop_width", "crop_height", "coherent_as_flush"}) {
    const Node* value = manifest.written(one, key);
    if (value == nullptr || value->text.empty()) continue;
    std::string word(key);
    for (char& letter : word) letter = static_cast<char>(std::toupper(letter));
    std::string argument = names_a_fixture(key) ? roots.path_of(*value) : literal_of(*value).value_or(value->text);
    if (key == "coherent_as_flush") argument = one.spec.coherent_as_flush ? "True" : "False";
    text += fmt::format("    {} {}\n", word, cmake_quoted(std::move(argument)));
  }
  return text + ")\n";
}

}  // namespace

std::string apk_case_json(const Manifest& manifest, const Case& one) {
  refuse_inexpressible(manifest, one, "an APK format");
  std::string json;
  const auto add = [&](const Node& entry) {
    const bool is_fixture = names_a_fixture(entry.key) && !entry.text.empty();
    fmt::format_to(std::back_inserter(json), "{}\"{}\":{}", json.empty() ? '{' : ',', entry.key,
                   is_fixture ? json_quoted(fmt::format("{}/{}", kMobileGlFixtures, entry.text), true)
                              : case_value_json(manifest, entry));
  };
  // The keys of `defaults` come first, with the case's values.
  const Node* defaults = manifest.document.root.find("defaults");
  if (defaults != nullptr) {
    for (const Node& entry : defaults->items) add(*manifest.written(one, entry.key));
  }
  for (const Node& entry : one.node->items) {
    if (defaults == nullptr || defaults->find(entry.key) == nullptr) add(entry);
  }
  if (manifest.written(one, "split") == nullptr) json += fmt::format(",\"split\":{}", one.split);
  return json + "}";
}

Strings fixture_files(const Manifest& manifest, const Case& one, const std::optional<std::string>& fixture_root) {
  const ListedRoots roots(manifest, fixture_root);
  Strings files;
  const auto add = [&](const Node* file) {
    if (file != nullptr && !file->text.empty()) files.push_back(roots.path_of(*file));
  };
  add(manifest.written(one, one.trace_archive.empty() ? "trace_file" : "trace_archive"));
  const auto add_targets = [&](const Node* targets) {
    if (targets == nullptr) return;
    for (const Node& target : targets->items) {
      add(target.find("golden"));
      add(target.find("alternate_golden"));
    }
  };
  if (one.shared.targets.empty()) {
    add(manifest.written(one, "golden"));
    add(manifest.written(one, "alternate_golden"));
  } else {
    add_targets(manifest.written(one, "targets"));
  }
  // MobileGL's script leaves these out, and its manifests get its output.
  const Node* overrides = manifest.written(one, "backend_overrides");
  if (overrides != nullptr && manifest.dialect != Dialect::unversioned) {
    for (const Node& entry : overrides->items) {
      add(entry.find("golden"));
      add(entry.find("alternate_golden"));
      add_targets(entry.find("targets"));
    }
  }
  return files;
}

std::string cmake_catalog(const Manifest& manifest, const CaseList& cases,
                          const std::optional<std::string>& fixture_root) {
  const ListedRoots roots(manifest, fixture_root);
  std::string text = "# Generated from tools/trace_replay/trace_cases.json.\n\n";
  for (const Case* one : cases) {
    refuse_inexpressible(manifest, *one, "the cmake format");
    const std::string arguments = cmake_arguments(manifest, *one, roots);
    text += fmt::format("add_trace_replay_test_for_backends{}\n", arguments);
    if (one->split) text += fmt::format("add_trace_replay_split_test{}\n", arguments);
  }
  return text;
}

}  // namespace retrace
