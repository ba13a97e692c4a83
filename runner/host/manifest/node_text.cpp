#include "manifest/node_text.hpp"

#include <algorithm>
#include <cctype>

#include "base/json.hpp"

namespace retrace {
namespace {

/// Whether every YAML reader takes it for this very text without quotes.
bool can_stand_bare(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || contains("._-/", std::string(1, letter));
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) &&
         (std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text.starts_with('/') || text.starts_with("../")) &&
         !contains(Strings{"true", "false", "yes", "no", "on", "off", "y", "n", "null"}, to_lower(text));
}

std::string text_for(const std::string& text, bool json) { return json ? json_quoted(text) : yaml_scalar(text); }

}  // namespace

std::string NodeWriter::key(const Node& node) const { return text_for(node.key, json) + ": "; }

std::string NodeWriter::flow(const Node& node) const {
  if (node.is_null()) return "null";
  if (node.is_scalar()) {
    const bool is_word = !node.quoted && (parse_number(node.text) || node.text == "true" || node.text == "false");
    return is_word ? node.text : text_for(node.text, json);
  }
  Strings parts;
  for (const Node& item : node.items) parts.push_back((node.is_map() ? key(item) : "") + flow(item));
  return node.is_map() ? "{" + join(parts, ", ") + "}" : "[" + join(parts, ", ") + "]";
}

std::string NodeWriter::spread(const Node& node, const std::string& indent) const {
  if (!node.is_map() || node.items.empty()) return flow(node);
  const std::string inner = indent + step;
  Strings lines;
  for (const Node& item : node.items) lines.push_back(newline + inner + key(item) + spread(item, inner));
  return "{" + join(lines, ",") + newline + indent + "}";
}

std::string NodeWriter::block_entry(const Node& node, const std::string& indent) const {
  if (!node.key.empty()) return text_for(node.key, json) + ":" + block_value(node, indent);
  if (!node.is_map() || node.flow || node.items.empty()) return "- " + flow(node);
  const std::string inner = indent + "  ";
  Strings lines;
  for (const Node& item : node.items) lines.push_back(block_entry(item, inner));
  return "- " + join(lines, newline + inner);
}

std::string NodeWriter::block_value(const Node& node, const std::string& indent) const {
  if (node.flow || node.items.empty()) return " " + flow(node);
  const std::string inner = indent + step;
  std::string text;
  for (const Node& item : node.items) text += newline + inner + block_entry(item, inner);
  return text;
}

std::string yaml_scalar(const std::string& text) { return can_stand_bare(text) ? text : json_quoted(text); }

std::string json_quoted(std::string_view text, bool ascii) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (std::ranges::all_of(text, is_plain)) return fmt::format("\"{}\"", text);
  return Json(text).dump(-1, ' ', ascii, Json::error_handler_t::replace);
}

}  // namespace retrace
