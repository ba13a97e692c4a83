#include "probe/experiments.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "gl/enum_names.hpp"
#include "probe/pipeline_state.hpp"
#include "probe/uniforms.hpp"

namespace retrace {
namespace {

using ExperimentKind = Experiment::Kind;

std::string text_field(const Json& json, const char* key) {
  if (!json.contains(key) || !json[key].is_string())
    throw BadRequest(fmt::format("the experiment needs `{}` as text", key));
  return json[key];
}

std::vector<double> numbers_in(const Json& value, const StateField* field) {
  std::vector<double> numbers;
  for (const Json& item : value.is_array() ? value : Json::array({value})) {
    if (field != nullptr && field->kind == StateField::Kind::choice) {
      Strings names;
      for (const GLenum choice : field->choices) names.push_back(enum_name(choice));
      const auto found = std::find(names.begin(), names.end(), item.is_string() ? item.get<std::string>() : "");
      if (found == names.end()) throw BadRequest(fmt::format("{} is one of {}", field->name, join(names, ", ")));
      numbers.push_back(field->choices[found - names.begin()]);
    } else if (item.is_number() || item.is_boolean()) {
      numbers.push_back(item.is_boolean() ? (item.get<bool>() ? 1 : 0) : item.get<double>());
    } else {
      throw BadRequest("`value` must be a number, true, false, or a list of them");
    }
  }
  if (field != nullptr && numbers.size() != static_cast<std::size_t>(field->count)) {
    throw BadRequest(fmt::format("{} takes {} values, not {}", field->name, field->count, numbers.size()));
  }
  return numbers;
}

void override_uniform(const Experiment& experiment, const std::vector<GLuint>& programs, Restorer& restorer) {
  for (const GLuint program : programs) {
    for (Uniform& uniform : uniforms_of(program)) {
      if (uniform.name != experiment.name) continue;
      if (uniform.value.size() != experiment.value.size()) {
        throw BadRequest(
            fmt::format("{} takes {} values, not {}", uniform.name, uniform.value.size(), experiment.value.size()));
      }
      restorer.at_end([program, uniform] { set_uniforms(program, {uniform}); });
      uniform.value = experiment.value;
      set_uniforms(program, {uniform});
    }
  }
}

}  // namespace

Experiment parse_experiment(const Json& json, std::size_t render_count) {
  const Strings kinds = {"disable", "flat", "uniform", "state", "shader"};
  if (!json.is_object()) throw BadRequest("an experiment is a JSON object");
  const auto kind = std::find(kinds.begin(), kinds.end(), text_field(json, "kind"));
  if (kind == kinds.end()) throw BadRequest(fmt::format("`kind` is one of {}", join(kinds, ", ")));
  Experiment experiment{.kind = static_cast<ExperimentKind>(kind - kinds.begin())};
  const Json renders = json.value("renders", Json());
  if (!renders.is_array() || renders.empty()) throw BadRequest("the experiment needs `renders`, a list of indices");
  for (const Json& index : renders) {
    if (!index.is_number_unsigned() || index >= render_count) {
      throw BadRequest(fmt::format("there is no render {}: the frame has {}", json_text(index, -1), render_count));
    }
    experiment.renders.insert(index.get<std::size_t>());
  }
  if (experiment.kind == ExperimentKind::uniform || experiment.kind == ExperimentKind::state) {
    experiment.name = text_field(json, "name");
    const StateField* field = experiment.kind == ExperimentKind::state ? find_state_field(experiment.name) : nullptr;
    if (experiment.kind == ExperimentKind::state && field == nullptr) {
      throw BadRequest(fmt::format("there is no state '{}'", experiment.name));
    }
    experiment.value = numbers_in(json.value("value", Json()), field);
  }
  if (experiment.kind == ExperimentKind::shader) {
    experiment.source = text_field(json, "source");
    for (const auto& [stage, bit] : kStageBits) {
      if (stage_name(stage) == text_field(json, "stage")) experiment.stage = stage;
    }
    if (experiment.stage == 0) throw BadRequest(fmt::format("there is no stage '{}'", text_field(json, "stage")));
    experiment.program = json.value("program", std::uint64_t{0});
  }
  return experiment;
}

std::map<GLenum, std::string> edited_stages(const Experiments& experiments, std::uint64_t program) {
  std::map<GLenum, std::string> stages;
  for (const Experiment& experiment : experiments) {
    if (experiment.kind == ExperimentKind::shader && experiment.program == program)
      stages[experiment.stage] = experiment.source;
  }
  return stages;
}

bool apply_experiments(const Experiments& experiments, const FrameRender& render, Context& context,
                       ShaderSources& sources, ProgramVariants& variants, Restorer& restorer) {
  if (experiments.empty()) return true;
  const auto applies = [&](const Experiment& experiment, ExperimentKind kind) {
    return experiment.kind == kind && experiment.renders.contains(render.index);
  };
  const auto has = [&](ExperimentKind kind) {
    return std::any_of(experiments.begin(), experiments.end(),
                       [&](const Experiment& one) { return applies(one, kind); });
  };

  std::vector<ActiveProgram> programs;
  if (render.kind == Render::draw || render.kind == Render::dispatch) {
    programs = active_programs(context, sources, render.kind == Render::dispatch);
  }
  const bool is_flat = render.kind == Render::draw && has(ExperimentKind::flat);
  if (is_flat && !context.features.since(20, 20)) fail("a flat shader needs a context with shaders");
  if (is_flat && programs.empty()) programs.emplace_back();  // Fixed function keeps its vertex stage.
  std::vector<GLuint> in_use;
  for (const ActiveProgram& program : programs) {
    auto replaced = edited_stages(experiments, program.traced);
    if (is_flat && &program == &programs.back()) replaced[GL_FRAGMENT_SHADER] = flat_fragment_shader(program);
    in_use.push_back(replaced.empty()
                         ? program.real
                         : variants.use(context, program, sources.of(context, program.traced), replaced, restorer));
  }
  for (const Experiment& experiment : experiments) {
    if (applies(experiment, ExperimentKind::uniform)) override_uniform(experiment, in_use, restorer);
    if (applies(experiment, ExperimentKind::state)) override_state(experiment.name, experiment.value, restorer);
  }
  if (!has(ExperimentKind::disable)) return true;
  override_state("scissor.enabled", {1}, restorer);
  override_state("scissor.box", {0, 0, 0, 0}, restorer);
  return render.leaves_state;
}

}  // namespace retrace
