#include "manifest/manifest_edit.hpp"

#include "base/files.hpp"
#include "manifest/text_edit.hpp"

namespace retrace {
namespace {

Node scalar_node(std::string key, std::string text, bool quoted) {
  return {.kind = Node::Kind::scalar, .quoted = quoted, .key = std::move(key), .text = std::move(text)};
}

struct FieldNode {
  std::string key;

  Node operator()(const std::string& text) const { return scalar_node(key, text, true); }
  Node operator()(const Strings& texts) const {
    Node list{.kind = Node::Kind::list, .flow = true, .key = key};
    for (const std::string& text : texts) list.items.push_back(scalar_node("", text, true));
    return list;
  }
  Node operator()(const CaseFields& fields) const {
    Node map{.kind = Node::Kind::map, .key = key};
    for (const CaseField& field : fields) map.items.push_back(std::visit(FieldNode{field.key}, field.value));
    return map;
  }
  Node operator()(const std::vector<CaseFields>& maps) const {
    Node list{.kind = Node::Kind::list, .key = key};
    for (const CaseFields& fields : maps) list.items.emplace_back(FieldNode{""}(fields)).flow = true;
    return list;
  }
  Node operator()(const auto& value) const { return scalar_node(key, fmt::to_string(value), false); }
};

void set_target(Node& targets, std::int64_t call, const std::string& golden) {
  targets.kind = Node::Kind::list;
  for (Node& target : targets.items) {
    if (target.at("call").as_integer(0, INT64_MAX) != call) continue;
    target.entry("golden") = scalar_node("golden", golden, true);
    return;
  }
  targets.items.emplace_back(FieldNode{""}(CaseFields{{"call", call}, {"golden", golden}})).flow = true;
}

}  // namespace

Manifest read_or_start_manifest(const fs::path& path) {
  Document document = fs::exists(path) ? Document::read(path) : Document::parse({}, path);
  if (!document.root.is_null()) return Manifest::from(std::move(document));
  TextFile source = std::move(document.source);
  const std::string_view newline = source.newline();
  if (!source.text.empty() && !source.text.ends_with(newline)) source.text += newline;
  const bool json = to_lower(path.extension().native()) == ".json";
  source.text +=
      join(split(json ? "{\n  \"version\": 1,\n  \"cases\": []\n}\n" : "version: 1\ncases:\n", '\n'), newline);
  return Manifest::from(Document::parse(std::move(source), path));
}

Manifest with_case_appended(const Manifest& manifest, const CaseFields& fields) {
  Node wanted = manifest.document.root;
  Node& cases = wanted.entry("cases");
  cases.kind = Node::Kind::list;
  cases.flow = false;  // "cases: []" in a YAML block becomes a block.
  cases.items.push_back(FieldNode{""}(fields));
  return Manifest::from(edited_document(manifest.document, wanted));
}

Manifest with_override_golden(const Manifest& manifest, const std::string& case_name, const std::string& backend,
                              const std::string& golden, std::optional<CallNumber> call) {
  const Case* one = manifest.find_case(case_name);
  if (one == nullptr) fail_at({.file = manifest.file}, "has no case named '{}'", case_name);
  Node wanted = manifest.document.root;
  Node& overrides = wanted.entry("cases").items[one - manifest.cases.data()].entry("backend_overrides");
  // The case's key replaces that of `defaults`, so it must restate what it had from there.
  if (const Node* written = manifest.written(*one, "backend_overrides")) overrides = *written;
  Node& own = overrides.entry(backend);
  if (one->shared.targets.empty()) {
    own.entry("golden") = scalar_node("golden", golden, true);
  } else {
    set_target(own.entry("targets"), static_cast<std::int64_t>(call.value()), golden);
  }
  return Manifest::from(edited_document(manifest.document, wanted));
}

void edit_manifest(const fs::path& path, const std::function<Manifest(const Manifest&)>& edit) {
  const fs::path folder = fs::weakly_canonical(fs::absolute(path)).parent_path();
  make_folder(folder);
  const FileLock lock(folder);
  write_file(path, edit(read_or_start_manifest(path)).document.source.bytes(), true);
}

}  // namespace retrace
