#include "trace/value_text.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "base/text.hpp"

namespace retrace {
namespace {

constexpr std::size_t kLongestText = 200;
constexpr std::size_t kMostItems = 16;

std::string enumeration_text(const Value& value, const Symbols& symbols) {
  const auto found = std::ranges::find(symbols, value.bits, &Symbol::value);
  return found != symbols.end() ? std::string(found->name) : std::to_string(value.integer());
}

std::string bitmask_text(std::uint64_t bits, const Symbols& flags) {
  Strings parts;
  for (const Symbol& flag : flags) {
    if (flag.value == 0 ? bits != 0 || !parts.empty() : (bits & flag.value) != flag.value) continue;
    parts.emplace_back(flag.name);
    bits &= ~flag.value;
  }
  if (bits != 0 || parts.empty()) parts.push_back(fmt::format("{:#x}", bits));
  return join(parts, " | ");
}

/// Most numbers were recorded as floats, and 0.1f should not read 0.10000000149011612.
std::string real_text(double real) {
  if (std::abs(real) <= FLT_MAX && static_cast<float>(real) == real) return fmt::to_string(static_cast<float>(real));
  return fmt::to_string(real);
}

std::string string_text(std::string_view bytes) {
  std::string text = "\"";
  for (const char letter : bytes.substr(0, kLongestText)) {
    if (letter == '\n')
      text += "\\n";
    else if (letter == '"' || letter == '\\')
      text += {'\\', letter};
    else if (static_cast<unsigned char>(letter) < ' ')
      text += fmt::format("\\x{:02x}", letter);
    else
      text += letter;
  }
  return text + (bytes.size() > kLongestText ? "\"..." : "\"");
}

std::string items_text(std::span<const Value> items, const std::vector<Symbols>& tables) {
  std::string text = "{";
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += ", ";
    if (i == kMostItems || text.size() > 2 * kLongestText) return text + fmt::format("... {} more}}", items.size() - i);
    text += value_text(items[i], tables);
  }
  return text + "}";
}

}  // namespace

std::string value_text(const Value& value, const std::vector<Symbols>& tables) {
  const Symbols none;
  const Symbols& symbols = value.size < tables.size() ? tables[value.size] : none;
  switch (value.kind) {
    case Value::Kind::null:
      return "NULL";
    case Value::Kind::boolean:
      return value.bits != 0 ? "true" : "false";
    case Value::Kind::signed_integer:
      return std::to_string(value.integer());
    case Value::Kind::unsigned_integer:
      return std::to_string(value.bits);
    case Value::Kind::enumeration:
      return enumeration_text(value, symbols);
    case Value::Kind::bitmask:
      return bitmask_text(value.bits, symbols);
    case Value::Kind::pointer:
      return fmt::format("{:#x}", value.bits);
    case Value::Kind::real:
      return real_text(value.real);
    case Value::Kind::string:
      return string_text(value.bytes());
    case Value::Kind::blob:
      return fmt::format("blob({})", value.size);
    case Value::Kind::array:
    case Value::Kind::structure:
      break;
  }
  return items_text(value.items(), tables);
}

}  // namespace retrace
