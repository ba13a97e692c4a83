#include <algorithm>
#include <optional>

#include "manifest/document.hpp"

namespace retrace {
namespace {

bool is_control(unsigned char letter) { return letter < ' ' || letter == 0x7F; }

/// Enough of a user's text for a message, on one line.
std::string excerpt_of(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  std::string excerpt;
  for (const char letter : text.substr(0, kLongest)) {
    excerpt += is_control(letter) ? fmt::format("\\x{:02x}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return excerpt + (text.size() > kLongest ? "..." : "");
}

std::string describe_node(const Node& node) {
  if (node.is_scalar()) {
    return fmt::format("{}'{}'{}", node.quoted ? "the text " : "", excerpt_of(node.text),
                       contains(node.text, "\u00a0") ? ", which holds a no-break space" : "");
  }
  if (node.is_null()) return "left empty";
  return fmt::format("{} {}", node.items.empty() ? "an empty" : "a", node.is_list() ? "list" : "map");
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  if (!is_map()) return nullptr;
  const auto found = std::ranges::find(items, name, &Node::key);
  return found == items.end() ? nullptr : &*found;
}

const Node& Node::at(std::string_view name) const {
  as_map();
  const Node* found = find(name);
  if (found == nullptr) fail_at(place(), "{} is required{}", name, key.empty() ? "" : " in " + key);
  return *found;
}

Node& Node::entry(const std::string& name) {
  kind = Kind::map;
  const auto found = std::ranges::find(items, name, &Node::key);
  return found != items.end() ? *found : items.emplace_back(Node{.key = name});
}

std::optional<bool> Node::truth() const {
  const std::string word = quoted ? "" : to_lower(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

void Node::allow_keys(const Strings& known) const {
  for (const Node& item : as_map()) {
    if (!contains(known, item.key)) item.fail_as_unknown(known);
  }
}

void Node::fail_as_unknown(const Strings& known) const {
  fail_at(place(), "unknown key '{}'; the nearest known key is '{}'", excerpt_of(key), nearest_word(key, known));
}

void Node::fail_as_not(std::string_view wanted) const {
  fail_at(place(), "{} must be {}, not {}", key.empty() ? "this value" : excerpt_of(key), wanted, describe_node(*this));
}

const std::vector<Node>& Node::as_list() const {
  if (!is_list()) fail_as_not("a list");
  return items;
}

const std::vector<Node>& Node::as_map() const {
  if (!is_map()) fail_as_not("a map of keys and values");
  return items;
}

const std::string& Node::as_text() const {
  if (!is_scalar()) fail_as_not("text");
  return text;
}

const std::string& Node::as_name() const {
  if (trim(as_text()).empty()) fail_as_not("text that is not empty");
  if (std::ranges::any_of(text, is_control)) {
    fail_as_not("free of control characters (inside double quotes, write a backslash twice)");
  }
  return text;
}

std::string Node::as_reason() const {
  if (trim(text).empty() || truth().has_value()) fail_as_not("a reason, in words");
  return std::string(trim(text));
}

Strings Node::as_names() const {
  if (is_scalar()) return {as_name()};
  Strings names;
  for (const Node& item : as_list()) names.push_back(item.as_name());
  return names;
}

std::string Node::as_path() const {
  std::string path = as_name();
  std::ranges::replace(path, '\\', '/');
  return path;
}

bool Node::as_bool() const {
  const std::optional<bool> value = truth();
  if (!value) fail_as_not("true or false");
  return *value;
}

std::int64_t Node::as_integer(std::int64_t least, std::int64_t most) const {
  std::string_view digits = trim(text);
  if (digits.ends_with(".0")) digits.remove_suffix(2);  // As a program that has only floats writes it.
  const auto number = parse_integer(digits);
  if (!number || *number < least || *number > most) {
    fail_as_not(most == INT64_MAX ? fmt::format("a whole number of {} or more", least)
                                  : fmt::format("a whole number from {} to {}", least, most));
  }
  return *number;
}

double Node::as_number(double least, double most) const {
  const auto number = parse_number(trim(text));
  if (!number || *number < least || *number > most) fail_as_not(fmt::format("a number from {} to {}", least, most));
  return *number;
}

}  // namespace retrace
