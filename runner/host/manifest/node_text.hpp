#pragma once

#include <string>

#include "manifest/document.hpp"

namespace retrace {

/// Writes Nodes as YAML or JSON. Lines after the first start with `newline` and the given indentation.
struct NodeWriter {
  bool json = false;
  std::string newline = "\n";
  std::string step = "  ";  ///< One level of indentation.

  /// In brackets, on one line.
  std::string flow(const Node& node) const;
  /// In brackets, with a line for each entry of a map.
  std::string spread(const Node& node, const std::string& indent) const;
  /// "key: " for an entry of a map.
  std::string key(const Node& node) const;
  /// An entry of a YAML block: "key: value", or "- value" for one without a key.
  std::string block_entry(const Node& node, const std::string& indent) const;
  /// What follows "key:" in a YAML block.
  std::string block_value(const Node& node, const std::string& indent) const;
};

/// Bare where every YAML reader takes that for the same text, and else in quotes.
std::string yaml_scalar(const std::string& text);

/// Text in JSON's double quotes, which YAML reads too. `ascii` escapes all else, as Python's json module does.
std::string json_quoted(std::string_view text, bool ascii = false);

}  // namespace retrace
