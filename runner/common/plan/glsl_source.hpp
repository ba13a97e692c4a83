#pragma once

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace retrace::plan {

// GLSL as a row of words. They point into the text, which must outlive them.

using Words = std::vector<std::string_view>;
using WordSpan = std::span<const std::string_view>;

inline bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}
inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool has(WordSpan words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }
inline bool is_any(std::string_view word, std::initializer_list<std::string_view> list) { return has(list, word); }

/// 1 for a directive that opens an #if of any kind, -1 for one that closes it, and else 0.
inline int conditions_opened_by(std::string_view directive) {
  return static_cast<int>(directive.starts_with("if")) - static_cast<int>(directive == "endif");
}

/// Names, numbers, single signs and line ends, without comments.
Words words_of(std::string_view text);

/// Does what the preprocessor does on every driver. What only the driver can decide stays: both sides of such an #if,
/// the macros that they define, and macros with parameters. Nothing if the macros grow without bounds.
std::optional<Words> preprocess(const Words& words);

/// The statement around words[index], without its semicolon.
WordSpan statement_at(WordSpan words, std::size_t index);
/// The arguments within the bracket that opens at words[0].
std::vector<WordSpan> arguments_at(WordSpan words);
/// The value of a plain number, such as "1", "-.5" or "1.f".
std::optional<double> number_in(WordSpan words);

/// A source, sorted into what the preprocessor leaves alone and what it may change.
struct Source {
  explicit Source(const Words& words);

  /// Whether the preprocessor can do no more than choose precisions and spell out expressions.
  bool is_plain() const;
  /// Whether code[index] stands outside of all functions, blocks and brackets.
  bool is_global(std::size_t index) const { return depths[index] == 0; }

  Words code;               ///< All but the directives, with both sides of each #if.
  std::vector<int> depths;  ///< Of brackets and braces, for each word of the code.
  Words macros;             ///< All the words of each #define.
  Words macro_names;
  Words conditional;  ///< The code inside any #if.
};

}  // namespace retrace::plan
