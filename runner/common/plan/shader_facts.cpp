#include "plan/shader_facts.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "base/text.hpp"
#include "plan/glsl_source.hpp"
#include "plan/sampling.hpp"
#include "plan/shader_cost.hpp"

namespace retrace::plan {
namespace {

/// N of "name = N" in a layout qualifier: nothing where it is absent, and -1 where it is no plain number.
std::optional<int> layout_value(WordSpan words, std::string_view name) {
  const auto found = std::ranges::find(words, name);
  if (found == words.end()) return std::nullopt;
  if (words.end() - found < 4 || found[1] != "=" || !is_any(found[3], {",", ")"})) return -1;
  const bool is_octal = found[2].size() > 1 && found[2][0] == '0';
  return is_octal || found[2].size() > 4 ? -1 : static_cast<int>(parse_integer(found[2]).value_or(-1));
}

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

/// For "A", "vec4(A, 1.0)", "vec4(A.xy, 0.0, 1.0)" and the like: how many components come from A.
int components_taken(WordSpan value) {
  if (value.size() == 1) return 4;
  if (value.size() < 6 || value[0] != "vec4" || value.back() != ")") return 0;
  const std::vector<WordSpan> arguments = arguments_at(value.subspan(1));
  if (arguments.size() < 2 || arguments.back().end() + 1 != value.end() || number_in(arguments.back()) != 1) return 0;
  const std::optional<double> depth = number_in(arguments[arguments.size() - 2]);
  if (depth && std::abs(*depth) > 1) return 0;
  std::string taken;
  for (const WordSpan argument : std::span(arguments).first(arguments.size() - (depth ? 2 : 1))) {
    if (argument.empty() || argument[0] != value[2] ||
        (argument.size() != 1 && (argument.size() != 3 || argument[1] != ".")))
      return 0;
    taken += argument.size() == 3 ? argument[2] : "all";
  }
  return taken == "all" || taken == (depth ? "xy" : "xyz") ? (depth ? 2 : 3) : 0;
}

std::optional<PlainPosition> plain_position(const Source& source) {
  const WordSpan code = source.code;
  for (const auto word : {"gl_CullDistance", "gl_Layer", "gl_ViewportIndex", "gl_ViewportMask"})
    if (has(code, word)) return std::nullopt;
  if (std::ranges::count(code, "gl_Position") != 1) return std::nullopt;

  // The assignment stands at the top level of main(), under no condition.
  const auto assignment = std::ranges::find(code, "gl_Position");
  const auto main = std::find(code.begin(), assignment, "main");
  int depth = 0;
  for (auto word = main; word != assignment; ++word) {
    depth += static_cast<int>(*word == "{") - static_cast<int>(*word == "}");
    if (*word == "return" || (*word == "}" && depth == 0)) return std::nullopt;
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

int coloured_channels(const Source& source) {
  const WordSpan code = source.code;
  std::vector<WordSpan> outputs;
  for (std::size_t index = 0; index < code.size(); ++index) {
    const std::string_view word = code[index];
    if (is_any(word, {"discard", "demote", "gl_SampleMask", "gl_FragData"}) || word.starts_with("gl_LastFrag"))
      return 0;
    if (word == "inout" && source.is_global(index)) return 0;
    if (word == "out" && source.is_global(index)) outputs.push_back(statement_at(code, index));
  }
  std::string_view output = "gl_FragColor";
  int channels = 4;
  if (!outputs.empty()) {
    const auto first = std::ranges::find_if(outputs, [&](WordSpan declaration) {
      return layout_value(declaration, "location").value_or(outputs.size() == 1 ? 0 : -1) == 0;
    });
    if (first == outputs.end() || first->size() < 3 || has(*first, "index") || has(*first, "component")) return 0;
    output = first->back();
    const std::string_view type = first->end()[-2];
    channels =
        contains(type, "vec") && is_digit(type.back()) ? type.back() - '0' : is_any(type, {"float", "int", "uint"});
  }
  const auto main = std::ranges::find(code, "main");
  const std::initializer_list<std::string_view> assignment = {output, "="};
  return std::search(main, code.end(), assignment.begin(), assignment.end()) != code.end() ? channels : 0;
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
    const std::optional<Words> words = preprocess(words_of(text));
    if (!words || has(*words, "##") || has(*words, "include")) return {ShaderAccess::anything()};
    const Source sorted(*words);
    facts.reach |= reach_of(*words, sorted);
    facts.cost = cost_of_shader(sorted);
    if (joined.size() != source.size()) continue;
    facts.samplers = samplers_of(sorted);
    if (!sorted.is_plain()) break;
    facts.position = plain_position(sorted);
    facts.coloured_channels = coloured_channels(sorted);
    break;
  }
  return facts;
}

}  // namespace retrace::plan
