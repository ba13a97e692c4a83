#include "plan/shader_facts.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <vector>

#include "base/text.hpp"

namespace retrace::plan {
namespace {

using Words = std::vector<std::string_view>;
using WordSpan = std::span<const std::string_view>;

bool is_word_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool has(WordSpan words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }
bool is_any(std::string_view word, std::initializer_list<std::string_view> list) { return has(list, word); }

/// Names, numbers, single signs and line ends, without comments.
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

/// The statement around words[index], without its semicolon.
WordSpan statement_at(WordSpan words, std::size_t index) {
  std::size_t first = index;
  std::size_t end = index;
  while (first > 0 && !is_any(words[first - 1], {";", "{", "}"})) --first;
  while (end < words.size() && !is_any(words[end], {";", "{", "}"})) ++end;
  return words.subspan(first, end - first);
}

/// N of "name = N" in a layout qualifier: nothing where it is absent, and -1 where it is no plain number.
std::optional<int> layout_value(WordSpan words, std::string_view name) {
  const auto found = std::ranges::find(words, name);
  if (found == words.end()) return std::nullopt;
  if (words.end() - found < 4 || found[1] != "=" || !is_any(found[3], {",", ")"})) return -1;
  const bool is_octal = found[2].size() > 1 && found[2][0] == '0';
  return is_octal || found[2].size() > 4 ? -1 : static_cast<int>(parse_integer(found[2]).value_or(-1));
}

/// A source, sorted into what the preprocessor leaves alone and what it may change.
struct Source {
  Words code;                  ///< All but the directives, with both sides of each #if.
  Words macros;                ///< All the words of each #define.
  Words conditional;           ///< The code inside any #if.
  std::size_t plain_from = 0;  ///< No directive follows this index of `code`.

  explicit Source(const Words& words) {
    int depth = 0;
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (*word == "#") {
        const WordSpan line(word + 1, std::find(word, words.end(), "\n"));
        const std::string_view directive = line.empty() ? "" : line.front();
        depth += static_cast<int>(directive.starts_with("if")) - static_cast<int>(directive == "endif");
        if (directive == "define") macros.insert(macros.end(), line.begin() + 1, line.end());
        word += static_cast<std::ptrdiff_t>(line.size());
        plain_from = code.size();
      } else if (*word != "\n") {
        code.push_back(*word);
        if (depth > 0) conditional.push_back(*word);
      }
    }
  }

  /// Whether the preprocessor does no more than choose precisions and name numbers, before main().
  bool is_plain() const {
    const auto is_harmless = [](std::string_view word) {
      return is_any(word, {"highp", "mediump", "lowp", "-"}) || is_digit(word[0]) ||
             (is_word_letter(word[0]) && word.size() > 1 &&
              std::ranges::none_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; }));
    };
    const auto is_precision = [](std::string_view word) {
      return is_any(word, {"precision", "highp", "mediump", "lowp", "float", "int", ";"});
    };
    return std::ranges::all_of(macros, is_harmless) && std::ranges::all_of(conditional, is_precision) &&
           std::ranges::count(code, "main") == 1 && has(WordSpan(code).subspan(plain_from), "main");
  }
};

/// Which texture units the layout qualifiers name. Anything but plain declarations of single objects may name any.
Units bound_units(const Source& source) {
  Units units;
  const WordSpan code = source.code;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i] != "binding") continue;
    const WordSpan statement = statement_at(code, i);
    const int unit = layout_value(code.subspan(i), "binding").value_or(-1);
    if (unit >= 0 && !has(statement, "[") && source.macros.empty())
      units.add(unit);
    else
      units.add_all();
  }
  if (has(source.macros, "binding")) units.add_all();
  return units;
}

ShaderAccess reach_of(const Words& words, const Source& source) {
  ShaderAccess reach{.bound_units = bound_units(source)};
  for (const std::string_view word : words) {
    reach.samples |= contains(word, "sampler");
    reach.fetches |= contains(word, "framebuffer_fetch") || word.starts_with("gl_LastFrag");
    reach.reads_memory |= word == "buffer" || word == "atomic_uint" || word.starts_with("imageLoad") ||
                          word.starts_with("imageS") || word.starts_with("sparseImage");
    reach.writes_memory |=
        word.starts_with("imageStore") || word.starts_with("imageAtomic") || word.starts_with("atomic");
  }
  for (std::size_t i = 0; i < source.code.size(); ++i)
    if (source.code[i] == "buffer") reach.writes_memory |= !has(statement_at(source.code, i), "readonly");
  const bool is_doubtful = has(source.macros, "readonly") || has(source.conditional, "readonly");
  reach.writes_memory |= has(source.macros, "buffer") || (is_doubtful && has(source.code, "buffer"));
  reach.reads_memory |= reach.writes_memory;
  return reach;
}

/// For "A", "vec4(A, 1.0)", "vec4(A, 0.0, 1.0)" and the same with a swizzle: how many components come from A.
int components_taken(WordSpan value) {
  if (value.size() == 1) return 4;
  if (value.size() < 6 || value[0] != "vec4" || value[1] != "(" || value.back() != ")") return 0;
  std::string rest;
  for (const std::string_view word : value.subspan(3, value.size() - 4))
    rest += is_any(word, {"0.", "0.0", "0.0f"}) ? "0" : is_any(word, {"1.", "1.0", "1.0f"}) ? "1" : word;
  return is_any(rest, {",0,1", ".xy,0,1"}) ? 2 : is_any(rest, {",1", ".xyz,1"}) ? 3 : 0;
}

std::optional<PlainPosition> plain_position(const Source& source) {
  const WordSpan code = source.code;
  for (const auto word : {"return", "gl_CullDistance", "gl_Layer", "gl_ViewportIndex", "gl_ViewportMask"})
    if (has(code, word)) return std::nullopt;
  if (std::ranges::count(code, "gl_Position") != 1) return std::nullopt;

  // The assignment stands at the top level of main(), under no condition.
  const auto assignment = std::ranges::find(code, "gl_Position");
  const auto main = std::find(code.begin(), assignment, "main");
  int depth = 0;
  for (auto word = main; word != assignment; ++word) {
    depth += static_cast<int>(*word == "{") - static_cast<int>(*word == "}");
    if (*word == "}" && depth == 0) return std::nullopt;
  }
  const WordSpan statement = statement_at(code, assignment - code.begin());
  if (depth != 1 || statement.size() < 3 || statement[0] != "gl_Position" || statement[1] != "=") return std::nullopt;
  const int components = components_taken(statement.subspan(2));
  if (components == 0) return std::nullopt;
  const std::string_view attribute = statement[components == 4 ? 2 : 4];
  if (has(source.macros, attribute)) return std::nullopt;

  // It is declared as an input, and no variable of main() hides it.
  const auto declared = std::find(code.begin(), main, attribute);
  for (auto word = main; word != assignment; ++word)
    if (*word == attribute && (is_word_letter(word[-1][0]) || is_any(word[-1], {",", "]", "}"}))) return std::nullopt;
  if (declared == main || declared == code.begin() || declared[1] != ";" || !declared[-1].starts_with("vec"))
    return std::nullopt;
  const WordSpan declaration = statement_at(code, declared - code.begin());
  const std::optional<int> location = layout_value(declaration, "location");
  if (!(has(declaration, "in") || has(declaration, "attribute")) || has(declaration, "component") || location == -1)
    return std::nullopt;
  return PlainPosition{std::string(attribute), location, components};
}

bool colours_every_fragment(const Source& source) {
  const WordSpan code = source.code;
  for (const std::string_view word : code)
    if (is_any(word, {"discard", "demote", "inout", "gl_SampleMask", "gl_FragData"}) || word.starts_with("gl_LastFrag"))
      return false;
  std::string_view output = "gl_FragColor";
  if (const auto out = std::ranges::find(code, "out"); out != code.end()) {
    const WordSpan declaration = statement_at(code, out - code.begin());
    output = declaration.back();
    if (std::ranges::count(code, "out") > 1 || !has(declaration, "vec4") || has(declaration, "index") ||
        layout_value(declaration, "location").value_or(0) != 0)
      return false;
  }
  const auto main = std::ranges::find(code, "main");
  const std::initializer_list<std::string_view> assignment = {output, "="};
  return std::search(main, code.end(), assignment.begin(), assignment.end()) != code.end();
}

}  // namespace

ShaderAccess ShaderAccess::anything() {
  ShaderAccess reach{.samples = true, .reads_memory = true, .writes_memory = true, .fetches = true};
  reach.bound_units.add_all();
  return reach;
}

void ShaderAccess::operator|=(const ShaderAccess& other) {
  samples |= other.samples;
  bound_units |= other.bound_units;
  reads_memory |= other.reads_memory;
  writes_memory |= other.writes_memory;
  fetches |= other.fetches;
}

ShaderFacts examine_shader(std::string_view source) {
  // A backslash joins lines, even in a word or a comment, but only in some versions of the language.
  std::string joined;
  for (std::size_t i = 0; i < source.size(); ++i) {
    const std::string_view rest = source.substr(i);
    if (rest.starts_with("\\\r\n"))
      i += 2;
    else if (rest.starts_with("\\\n") || rest.starts_with("\\\r"))
      i += 1;
    else
      joined += source[i];
  }
  ShaderFacts facts;
  for (const std::string_view text : {source, std::string_view(joined)}) {
    const Words words = words_of(text);
    if (has(words, "##") || has(words, "include")) return {ShaderAccess::anything()};
    const Source sorted(words);
    facts.reach |= reach_of(words, sorted);
    if (joined.size() != source.size()) continue;
    if (sorted.is_plain()) return {facts.reach, plain_position(sorted), colours_every_fragment(sorted)};
    break;
  }
  return facts;
}

}  // namespace retrace::plan
