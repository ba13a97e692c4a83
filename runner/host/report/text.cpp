#include "report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.hpp"

namespace retrace {
namespace {

/// The bytes of the character that a valid UTF-8 text starts with.
std::string_view first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  return text.substr(0, lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4);
}

std::uint32_t code_point(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character.front());
  std::uint32_t code = character.size() == 1 ? lead : lead & (0x7FU >> character.size());
  for (const unsigned char next : character.substr(1)) code = code << 6 | (next & 0x3FU);
  return code;
}

/// Terminal controls, marks that reorder the text around them, and the two characters that XML forbids.
bool is_control(std::uint32_t code) {
  return (code < 0x20 && code != '\n' && code != '\t') || (code >= 0x7F && code <= 0x9F) ||
         (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

std::string entity_for(char letter) {
  switch (letter) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '"':
      return "&quot;";
    default:
      return {letter};
  }
}

}  // namespace

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string shown;
  for (std::string_view rest = valid; !rest.empty();) {
    const std::string_view character = first_character(rest);
    rest.remove_prefix(character.size());
    const std::uint32_t code = code_point(character);
    if (code == '\r' && rest.starts_with('\n')) continue;
    if (!is_control(code)) {
      shown += character;
    } else {
      shown += code <= 0xFF ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
  }
  return shown;
}

std::string one_line(std::string_view text, std::size_t width) {
  std::string line = printable(text);
  if (const std::size_t end = line.find('\n'); end != std::string::npos) line.replace(end, line.size(), " …");
  std::replace(line.begin(), line.end(), '\t', ' ');

  std::size_t characters = 0;
  std::size_t last = 0;
  for (std::size_t at = 0; at < line.size(); at += first_character(std::string_view(line).substr(at)).size()) {
    if (++characters > width) return line.substr(0, last) + "…";
    last = at;
  }
  return line;
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) escaped += entity_for(letter);
  return escaped;
}

std::string escape_markdown(std::string_view text) {
  const std::string line = one_line(text);
  const auto is_word = [&](std::size_t at) {
    return at < line.size() && std::isalnum(static_cast<unsigned char>(line[at])) != 0;
  };
  std::string escaped;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool inside_word = line[at] == '_' && is_word(at - 1) && is_word(at + 1);
    if (contains("\\`*_[]|~$#", line.substr(at, 1)) && !inside_word) escaped += '\\';
    escaped += entity_for(line[at]);
  }
  return escaped;
}

std::string markdown_block(std::string_view text) {
  std::string body = printable(text);
  if (!body.ends_with('\n')) body += '\n';
  std::string fence = "```";
  while (contains(body, fence)) fence += fence;
  return fmt::format("{0}text\n{1}{0}\n", fence, body);
}

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string ssim_text(std::optional<double> ssim) {
  constexpr double kSlack = 1e-6;  // Keeps 0.99, whose nearest double lies below it, from reading 0.989999.
  return ssim ? fmt::format("{:.6f}", std::floor(*ssim * 1e6 + kSlack) / 1e6) : "";
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace retrace
