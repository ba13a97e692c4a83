#include "plan/glsl_source.hpp"

#include <string>

#include "base/text.hpp"

namespace retrace::plan {

Words words_of(std::string_view text) {
  Words words;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find_first_of("\r\n");
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (text[0] == '\n' || text[0] == '\r') {
      words.emplace_back("\n");
    } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
      while (is_word_letter(text[0]) && length < text.size() &&
             (is_word_letter(text[length]) || (text[length] == '.' && is_digit(text[0]))))
        ++length;
      words.push_back(text.substr(0, text.starts_with("##") ? length = 2 : length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return words;
}

WordSpan statement_at(WordSpan words, std::size_t index) {
  std::size_t first = index;
  std::size_t end = index;
  while (first > 0 && !is_any(words[first - 1], {";", "{", "}"})) --first;
  while (end < words.size() && !is_any(words[end], {";", "{", "}"})) ++end;
  return words.subspan(first, end - first);
}

std::vector<WordSpan> arguments_at(WordSpan words) {
  std::vector<WordSpan> arguments;
  if (words.empty() || words[0] != "(") return arguments;
  int depth = 0;
  for (std::size_t index = 0, first = 1; index < words.size(); ++index) {
    depth += static_cast<int>(words[index] == "(") - static_cast<int>(words[index] == ")");
    if (depth > 1 || (depth == 1 && words[index] != ",")) continue;
    arguments.push_back(words.subspan(first, index - first));
    first = index + 1;
    if (depth == 0) return arguments;
  }
  return {};
}

std::optional<double> number_in(WordSpan words) {
  std::string text;
  for (const std::string_view word : words) text += word;
  const bool is_real = text.find_first_of(".e") != std::string::npos;
  if (is_real && (text.ends_with('f') || text.ends_with('F'))) text.pop_back();
  const std::size_t first_digit = text.starts_with('-') ? 1 : 0;
  if (!is_real && text.size() > first_digit + 1 && text[first_digit] == '0') return std::nullopt;  // Octal.
  return parse_number(text);
}

Source::Source(const Words& words) {
  int conditions = 0;
  int depth = 0;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "#") {
      const WordSpan line(word + 1, std::find(word, words.end(), "\n"));
      const std::string_view directive = line.empty() ? "" : line.front();
      conditions += conditions_opened_by(directive);
      if (directive == "define" && line.size() > 1) {
        macros.insert(macros.end(), line.begin() + 1, line.end());
        macro_names.push_back(line[1]);
      }
      word += static_cast<std::ptrdiff_t>(line.size());
    } else if (*word != "\n") {
      code.push_back(*word);
      depths.push_back(depth);
      depth += static_cast<int>(is_any(*word, {"(", "{"})) - static_cast<int>(is_any(*word, {")", "}"}));
      if (conditions > 0) conditional.push_back(*word);
    }
  }
}

bool Source::is_plain() const {
  const auto may_steer = [](std::string_view word) {
    return word.starts_with("gl_") ||
           is_any(word, {"{",     "}",         ";",       "=",       "if",       "else", "for", "while",
                         "do",    "switch",    "return",  "discard", "demote",   "main", "in",  "out",
                         "inout", "attribute", "uniform", "layout",  "location", "index"});
  };
  const auto is_precision = [](std::string_view word) {
    return is_any(word, {"precision", "highp", "mediump", "lowp", "float", "int", ";"}) || contains(word, "sampler");
  };
  return std::ranges::none_of(macros, may_steer) && !has(macro_names, "vec4") &&
         std::ranges::all_of(conditional, is_precision) && std::ranges::count(code, "main") == 1;
}

}  // namespace retrace::plan
