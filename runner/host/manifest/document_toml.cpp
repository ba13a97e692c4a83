// gpu-trace-perf takes TOML 1.1, in which an inline table may span lines.
#define TOML_ENABLE_UNRELEASED_FEATURES 1
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "manifest/document_builder.hpp"

namespace retrace {
namespace {

/// Passes toml++'s tree on. Each value is placed at the start of its line, since no one edits these files.
class TomlWalk {
 public:
  TomlWalk(std::string_view text, const fs::path& file) : builder_(text, file) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '\n') line_starts_.push_back(at + 1);
    }
  }

  void add(const toml::node& node) {
    const std::size_t offset = offset_of(node.source());
    if (const toml::table* table = node.as_table()) {
      builder_.open(offset, Node::Kind::map, false);
      for (const auto& [key, value] : *table) {
        builder_.add_scalar(offset_of(key.source()), std::string(key.str()), true);
        add(value);
      }
      builder_.close();
    } else if (const toml::array* array = node.as_array()) {
      builder_.open(offset, Node::Kind::list, false);
      for (const toml::node& item : *array) add(item);
      builder_.close();
    } else if (const auto* text = node.as_string()) {
      builder_.add_scalar(offset, text->get(), true);
    } else {
      std::ostringstream written;
      written << toml::toml_formatter(node, toml::format_flags::none);
      builder_.add_scalar(offset, written.str(), false);
    }
  }

  Node take_root() { return builder_.take_root(); }

 private:
  std::size_t offset_of(const toml::source_region& region) const {
    return line_starts_[std::clamp<std::size_t>(region.begin.line, 1, line_starts_.size()) - 1];
  }

  DocumentBuilder builder_;
  std::vector<std::size_t> line_starts_ = {0};
};

}  // namespace

Node read_toml_tree(std::string_view text, const fs::path& file) try {
  TomlWalk walk(text, file);
  walk.add(toml::parse(text));
  return walk.take_root();
} catch (const toml::parse_error& error) {
  fail_at({.file = file, .line = static_cast<int>(error.source().begin.line)}, "not TOML: {}", error.description());
}

}  // namespace retrace
