#include <set>

#include "base/json.hpp"
#include "gl/buffer_targets.hpp"
#include "gl/enum_names.hpp"
#include "gl/texture_targets.hpp"
#include "gl/vertex_inputs.hpp"
#include "probe/answers.hpp"
#include "probe/pipeline_state.hpp"
#include "probe/uniforms.hpp"

namespace retrace {
namespace {

std::vector<ActiveProgram> programs_of(LiveFrame& frame, Render kind) {
  if (kind == Render::clear || kind == Render::blit) return {};
  return active_programs(frame.context(), frame.sources(), kind == Render::dispatch);
}

Json list_draws_json(LiveFrame& frame, const NextDraw& next) {
  Json draws = Json::array();
  for (const Call* call : next.list_draws)
    draws.push_back({{"call", call->number}, {"summary", summary_of(frame.reader(), *call)}});
  return draws;
}

Json pipeline_json() {
  Json fields = Json::object();
  for (const StateGroup& group : pipeline_state()) {
    const auto values = group.read();
    if (!values) continue;
    auto next = values->begin();
    for (const StateField& field : group.fields) {
      Json list = Json::array();
      for (int i = 0; i < field.count; ++i, ++next) {
        if (field.kind == StateField::Kind::boolean) list.push_back(*next != 0);
        if (field.kind == StateField::Kind::choice) list.push_back(enum_name(static_cast<GLenum>(*next)));
        if (field.kind == StateField::Kind::integer) list.push_back(static_cast<std::int64_t>(*next));
        if (field.kind == StateField::Kind::real) list.push_back(*next);
      }
      Json& entry = fields[field.name] = {{"value", field.count == 1 ? list[0] : list}};
      for (const GLenum choice : field.choices) entry["choices"].push_back(enum_name(choice));
    }
  }
  return fields;
}

Json texture_json(Context& context, GLint unit, GLenum target) {
  Restorer restorer;
  restorer.set(GL_ACTIVE_TEXTURE, GL_TEXTURE0 + unit, glActiveTexture);
  const GLint sampler = get_integer(GL_SAMPLER_BINDING);
  const auto setting = [&](GLenum name) -> std::string {
    if (target == GL_TEXTURE_BUFFER) return "";
    GLint value = 0;
    sampler != 0 ? glGetSamplerParameteriv(sampler, name, &value) : glGetTexParameteriv(target, name, &value);
    return enum_name(value);
  };
  Json levels = Json::array();
  for (const TextureLevel& image : levels_of(target)) {
    levels.push_back({{"level", image.level},
                      {"width", image.width},
                      {"height", image.height},
                      {"depth", image.depth},
                      {"format", enum_name(image.internal_format)}});
  }
  return {{"unit", unit},
          {"target", enum_name(target)},
          {"texture", context.names(ObjectClass::texture).traced(texture_bound_to(target))},
          {"min_filter", setting(GL_TEXTURE_MIN_FILTER)},
          {"mag_filter", setting(GL_TEXTURE_MAG_FILTER)},
          {"wrap_s", setting(GL_TEXTURE_WRAP_S)},
          {"wrap_t", setting(GL_TEXTURE_WRAP_T)},
          {"levels", std::move(levels)}};
}

Json inputs_json(Context& context, GLuint program) {
  std::map<GLint, std::string> names = attribute_names(program);
  Json inputs = Json::array();
  for (const VertexInput& input : vertex_inputs(context.features)) {
    if (!input.enabled && !names.contains(input.location)) continue;
    inputs.push_back({{"name", names.contains(input.location) ? names[input.location] : input.built_in_name()},
                      {"location", input.location},
                      {"enabled", input.enabled},
                      {"size", input.size},
                      {"type", enum_name(input.type)},
                      {"normalized", input.normalized},
                      {"stride", input.stride},
                      {"buffer", context.names(ObjectClass::buffer).traced(input.buffer)},
                      {"offset", input.buffer == 0 ? 0 : reinterpret_cast<std::uintptr_t>(input.pointer)},
                      {"divisor", input.divisor}});
  }
  return inputs;
}

}  // namespace

Json shaders_answer(LiveFrame& frame, const DrawChoice& choice, const Experiments& experiments) {
  Json shaders = Json::array();
  Json list_draws;
  look_at(frame, choice, {}, [&](const NextDraw& next) {
    list_draws = list_draws_json(frame, next);
    // Where the driver crashes in a compile or a link, those shaders are the ones to see.
    const std::optional<ActiveProgram> built =
        frame.sources().built_by(frame.calls()[choice.render.last], frame.context());
    for (const ActiveProgram& program : built ? std::vector{*built} : programs_of(frame, next.kind)) {
      const auto edited = edited_stages(experiments, program.traced);
      std::set<GLenum> shown;
      for (const auto& [stage, text] : program.shaders) {
        // An edit replaces all the shaders of its stage.
        if (edited.contains(stage) && !shown.insert(stage).second) continue;
        shaders.push_back({{"stage", stage_name(stage)},
                           {"program", program.traced},
                           {"source", edited.contains(stage) ? edited.at(stage) : text},
                           {"original", text},
                           {"editable", !next.has_listed_program && !choice.render.crashes},
                           {"edited", edited.contains(stage)}});
      }
    }
  });
  return {{"shaders", std::move(shaders)}, {"list_draws", std::move(list_draws)}};
}

Json state_answer(LiveFrame& frame, const DrawChoice& choice, const Experiments& experiments) {
  Json state = {
      {"uniforms", Json::array()}, {"blocks", Json::array()}, {"textures", Json::array()}, {"inputs", Json::array()}};
  look_at(frame, choice, experiments, [&](const NextDraw& next) {
    Context& context = frame.context();
    const auto programs = programs_of(frame, next.kind);
    UnitTargets sampled =
        programs.empty() && next.kind == Render::draw ? enabled_textures(context.features) : UnitTargets();
    for (const ActiveProgram& program : programs) {
      // A variant of ours stands for the program that it was made from.
      const std::uint64_t name = program.traced > UINT32_MAX ? choice.render.program : program.traced;
      for (const Uniform& uniform : uniforms_of(program.real)) {
        state["uniforms"].push_back(
            {{"program", name}, {"name", uniform.name}, {"type", enum_name(uniform.type)}, {"value", uniform.value}});
        if (const GLenum target = sampled_target(uniform.type))
          sampled.emplace(static_cast<GLint>(uniform.value[0]), target);
      }
      for (const BlockBinding& block : blocks_of(context.features, program.real)) {
        const BufferRange range =
            range_bound_to(kIndexedTargets[block.interface == GL_UNIFORM_BLOCK ? 0 : 1], block.binding);
        state["blocks"].push_back({{"program", name},
                                   {"name", block.name},
                                   {"binding", block.binding},
                                   {"buffer", context.names(ObjectClass::buffer).traced(range.buffer)},
                                   {"offset", range.offset},
                                   {"size", range.size}});
      }
    }
    for (const auto& [unit, target] : sampled) state["textures"].push_back(texture_json(context, unit, target));
    // A list holds its vertices itself.
    if (next.kind == Render::draw && !next.is_listed)
      state["inputs"] = inputs_json(context, programs.empty() ? 0 : programs[0].real);
    state["pipeline"] = pipeline_json();
    state["fixed_function"] = fixed_function_json(context.features);
    state["list_draws"] = list_draws_json(frame, next);
  });
  return state;
}

}  // namespace retrace
