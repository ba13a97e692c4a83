#include "manifest/document.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "manifest/document_builder.hpp"

namespace retrace {
namespace {

/// Neither parser takes a lone CR for a line end. The offsets stay as they are.
std::string with_line_feeds(std::string text) {
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

/// A parser names the token that it could not use. The cause is often something on that line, or the one before,
/// that the eye passes over.
[[noreturn]] void fail_with_likely_cause(const Error& error, std::string_view text) {
  const bool is_yaml = error.cause().starts_with("not YAML");
  if (!is_yaml && !error.cause().starts_with("not JSON")) throw Error(error);
  Place place = error.place();
  const int last = place.line;
  for (place.line = 1; place.line <= last && !text.empty(); ++place.line) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (place.line < last - 1) continue;
    const std::string_view words = trim(line);
    const char* cause = nullptr;
    if (is_yaml && !words.empty() && contains(line.substr(0, line.find(words)), "\t"))
      cause = "a tab indents this line";
    if (words.starts_with("\xC2\xA0") || contains(words, ":\xC2\xA0")) cause = "this line holds a no-break space";
    if (words.starts_with("//") || words.starts_with("/*")) cause = "only YAML has comments, and they start with #";
    if (words.starts_with("```")) cause = "this line is a Markdown fence";
    if (words.starts_with("<<<<<<<")) cause = "a merge conflict starts here";
    if (cause != nullptr) fail_at(place, "not {}: {}", is_yaml ? "YAML" : "JSON", cause);
  }
  throw Error(error);
}

}  // namespace

bool Document::is_toml() const {
  return to_lower(path->extension().native()) == ".toml" || source.text.starts_with("[traces_db]") ||
         contains(source.text, "\n[traces_db]");
}

Document Document::read(const fs::path& path) {
  return parse(TextFile::decode(read_file(path, kMaxDocumentBytes), path), path);
}

Document Document::parse(TextFile source, const fs::path& path) {
  Document document{.path = std::make_unique<const fs::path>(path), .source = std::move(source)};
  const std::string text = with_line_feeds(document.source.text);

  if (document.is_toml()) {
    document.root = read_toml_tree(text, *document.path);
    if (document.root.find("cases") != nullptr || document.root.find("traces") == nullptr)
      fail_at({.file = path},
              "TOML is for Mesa's lists, which have [[traces]] and no cases; a manifest is YAML or JSON");
    return document;
  }
  // JSON is YAML too, but its own parser is many times as fast. What that refuses may still be YAML in flow style.
  std::optional<Error> json_fault;
  if (auto root = read_json_tree(text, *document.path, json_fault)) {
    document.root = std::move(*root);
    document.is_json = true;
    return document;
  }
  const bool named_json = to_lower(path.extension().native()) == ".json";
  // People paste a call's number from its golden's name, with leading zeros, which only YAML takes.
  document.is_json =
      json_fault && contains(json_fault->cause(), "unexpected number literal") && trim(text).starts_with('{');
  if (json_fault && named_json && !document.is_json && !trim(text).empty()) fail_with_likely_cause(*json_fault, text);
  try {
    document.root = read_yaml_tree(text, *document.path);
  } catch (const Error& error) {
    fail_with_likely_cause(error, text);
  }
  return document;
}

std::size_t start_of_content(std::string_view text, std::size_t offset) {
  while (offset < text.size() && (text[offset] == '&' || text[offset] == '!' || text[offset] == '#')) {
    offset = text.find_first_not_of(" \t\r\n", text.find_first_of(text[offset] == '#' ? "\r\n" : " \t\r\n", offset));
  }
  return std::min(offset, text.size());
}

std::size_t end_of_quoted(std::string_view text, std::size_t offset) {
  const char quote = text[offset];
  for (std::size_t at = offset + 1; at < text.size(); ++at) {
    const bool escapes = quote == '"' ? text[at] == '\\' : text.substr(at, 2) == "''";
    if (escapes) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return std::string_view::npos;
}

}  // namespace retrace
