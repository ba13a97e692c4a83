#include "plan/sampling.hpp"

#include <cmath>

#include "base/text.hpp"
#include "plan/access.hpp"

namespace retrace::plan {
namespace {

bool is_sampler_type(std::string_view word) {
  if (word.starts_with('i') || word.starts_with('u')) word.remove_prefix(1);
  return word.starts_with("sampler") && word.size() > std::string_view("sampler").size();
}

std::uint32_t target_of(std::string_view type) {
  if (type.ends_with("Shadow")) type.remove_suffix(std::string_view("Shadow").size());
  constexpr std::pair<std::string_view, std::uint32_t> kTargets[] = {{"sampler2D", GL_TEXTURE_2D},
                                                                     {"sampler3D", GL_TEXTURE_3D},
                                                                     {"samplerCube", GL_TEXTURE_CUBE_MAP},
                                                                     {"sampler2DArray", GL_TEXTURE_2D_ARRAY},
                                                                     {"samplerBuffer", GL_TEXTURE_BUFFER}};
  for (const auto& [name, target] : kTargets)
    if (type.ends_with(name)) return target;
  return 0;
}

/// Whether code[index] is the name in "uniform TYPE name;", with no layout.
bool declares_uniform(const Source& source, std::size_t index) {
  const WordSpan statement = statement_at(source.code, index);
  return source.is_global(index) && statement.size() >= 3 && statement.size() <= 4 && statement[0] == "uniform" &&
         &statement.back() == &source.code[index] && !has(source.macro_names, statement.back());
}

/// Whether the name is that of a plain uniform, and of no other variable.
bool is_only_a_uniform(const Source& source, std::string_view name) {
  int declarations = 0;
  for (std::size_t index = 1; index < source.code.size(); ++index) {
    if (source.code[index] != name) continue;
    const std::string_view before = source.code[index - 1];
    // A list of variables may hold it, or the arguments of a call.
    const bool is_listed = before == "," && index + 1 < source.code.size() && source.code[index + 1] != ")";
    if (!is_listed && (!is_word_letter(before[0]) || before == "return")) continue;
    if (!declares_uniform(source, index)) return false;
    ++declarations;
  }
  return declarations == 1 && !has(source.macros, name);
}

/// Nothing if the shader only declares it.
std::optional<SamplerUse> use_of(const Source& source, std::size_t declaration) {
  const WordSpan code = source.code;
  const std::string_view name = code[declaration];
  SamplerUse use{std::string(name), target_of(code[declaration - 1])};
  use.levels.emplace();
  bool is_used = has(source.macros, name);
  if (is_used) use.levels.reset();
  for (std::size_t index = 2; index < code.size() && use.levels; ++index) {
    if (code[index] != name || index == declaration) continue;
    is_used = true;
    const std::string_view function = has(source.macro_names, code[index - 2]) ? "" : code[index - 2];
    const std::vector<WordSpan> arguments = arguments_at(code.subspan(index - 1));
    if (function == "textureSize" && !arguments.empty()) continue;
    const bool names_level = arguments.size() == 3 && is_any(function, {"textureLod", "texture2DLod", "texelFetch"}) &&
                             use.target != GL_TEXTURE_BUFFER && use.target != 0;
    const WordSpan level = names_level ? arguments[2] : WordSpan();
    if (const std::optional<double> number = number_in(level))
      use.levels->emplace_back(*number);
    else if (level.size() == 1 && is_only_a_uniform(source, level[0]))
      use.levels->emplace_back(std::string(level[0]));
    else
      use.levels.reset();
  }
  return is_used ? std::optional(std::move(use)) : std::nullopt;
}

/// A uniform is 0 until it is set. Nothing for one that the recording's compiler found to be unused.
std::optional<double> value_of(const Program& program, const std::string& uniform) {
  const auto location = program.locations.find(uniform);
  if (location == program.locations.end()) return 0;
  if (location->second < 0) return std::nullopt;
  const auto value = program.scalars.find(location->second);
  return value != program.scalars.end() ? value->second : 0;
}

/// False if it may take any level.
bool read_levels(Tracker& tracker, const Program& program, const SamplerUse& use, const Texture& texture) {
  if (!use.levels || tracker.biases_levels || !texture.are_levels_known || texture.base_level != 0 || texture.origin)
    return false;
  Flow& flow = tracker.flow;
  flow.reads(texture.shapes).reads(level_cell(flow, texture.texels, 0));  // A filter without mipmaps takes this one.
  need_configured(flow, texture.parameters);
  for (const auto& term : *use.levels) {
    const double* const number = std::get_if<double>(&term);
    const double level = number != nullptr ? *number : value_of(program, std::get<std::string>(term)).value_or(0);
    if (!(level >= 0 && level <= texture.max_level) || !texture.shape_of.contains({std::ceil(level), 0})) return false;
    flow.reads(level_cell(flow, texture.texels, std::floor(level)))
        .reads(level_cell(flow, texture.texels, std::ceil(level)));
  }
  return true;
}

}  // namespace

std::optional<std::vector<SamplerUse>> samplers_of(const Source& source) {
  const WordSpan code = source.code;
  if (std::ranges::any_of(source.macros, is_sampler_type) || has(source.conditional, "uniform") ||
      has(source.conditional, "{") || has(source.conditional, "("))
    return std::nullopt;
  std::vector<SamplerUse> uses;
  int brackets = 0;
  for (std::size_t index = 0; index + 1 < code.size(); ++index) {
    brackets += static_cast<int>(code[index] == "(") - static_cast<int>(code[index] == ")");
    if (!is_sampler_type(code[index]) || brackets > 0 || has(statement_at(code, index), "precision")) continue;
    if (!declares_uniform(source, index + 1)) return std::nullopt;
    if (std::optional<SamplerUse> use = use_of(source, index + 1)) uses.push_back(std::move(*use));
  }
  return uses;
}

void read_samplers(Tracker& tracker, const Program& program) {
  const auto& bindings = tracker.context().attributes.textures;
  for (const SamplerUse& use : *program.samplers) {
    const std::optional<double> value = value_of(program, use.name);
    if (!value || !(*value >= 0 && *value <= UINT16_MAX)) continue;
    const auto unit = static_cast<std::uint32_t>(*value);
    for (auto bound = bindings.lower_bound({unit, 0}); bound != bindings.end() && bound->first.first == unit; ++bound) {
      const Texture& texture = *bound->second.texture;
      if (use.target != 0 && use.target != bound->first.second) continue;
      if (!read_levels(tracker, program, use, texture)) read_texture(tracker.flow, texture);
    }
  }
}

}  // namespace retrace::plan
