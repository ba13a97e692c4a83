#include "gl/shader_sources.hpp"

#include <algorithm>

namespace retrace {
namespace {

constexpr std::pair<GLenum, const char*> kStages[] = {{GL_VERTEX_SHADER, "vertex"},
                                                      {GL_TESS_CONTROL_SHADER, "tess_control"},
                                                      {GL_TESS_EVALUATION_SHADER, "tess_evaluation"},
                                                      {GL_GEOMETRY_SHADER, "geometry"},
                                                      {GL_FRAGMENT_SHADER, "fragment"},
                                                      {GL_COMPUTE_SHADER, "compute"}};

std::string joined_source(const Value& strings) {
  std::string text;
  for (const Value& part : strings.items()) text += part.bytes();
  return text;
}

}  // namespace

std::string stage_name(GLenum stage) {
  for (const auto& [candidate, name] : kStages) {
    if (candidate == stage) return name;
  }
  return fmt::format("{:#x}", stage);
}

ShaderSources::Observer ShaderSources::observer_for(const std::string& function) {
  static const std::map<std::string_view, Observer> observers = {
      {"glCreateShader",
       [](Objects& all, const Call& call) {
         all.shaders[call.result.integer()] = {static_cast<GLenum>(call[0].integer())};
       }},
      {"glCreateProgram", [](Objects& all, const Call& call) { all.programs[call.result.integer()] = {}; }},
      {"glShaderSource",
       [](Objects& all, const Call& call) { all.shaders[call[0].integer()].text = joined_source(call[2]); }},
      {"glAttachShader",
       [](Objects& all, const Call& call) { all.programs[call[0].integer()].attached.push_back(call[1].integer()); }},
      {"glDetachShader",
       [](Objects& all, const Call& call) { std::erase(all.programs[call[0].integer()].attached, call[1].integer()); }},
      {"glBindFragDataLocation",
       [](Objects& all, const Call& call) {
         all.programs[call[0].integer()].pending.outputs.push_back(
             {std::string(call[2].bytes()), GLuint(call[1].integer())});
       }},
      {"glBindFragDataLocationIndexed",
       [](Objects& all, const Call& call) {
         all.programs[call[0].integer()].pending.outputs.push_back(
             {std::string(call[3].bytes()), GLuint(call[1].integer()), GLuint(call[2].integer())});
       }},
      {"glLinkProgram",
       [](Objects& all, const Call& call) {
         Program& program = all.programs[call[0].integer()];
         program.linked = program.pending;
         for (const std::uint64_t shader : program.attached) program.linked.shaders.push_back(all.shaders[shader]);
       }},
      {"glCreateShaderProgramv",
       [](Objects& all, const Call& call) {
         all.programs[call.result.integer()] = {
             .linked = {.shaders = {{GLenum(call[0].integer()), joined_source(call[2])}}}};
       }},
  };
  const Function* described = find_function(function);
  const auto found = described == nullptr ? observers.end() : observers.find(described->canonical().name);
  return found == observers.end() ? nullptr : found->second;
}

void ShaderSources::observe(const Call& call, GlReplayer& replayer) {
  const Observer observer = observers_.get(call, observer_for);
  if (observer == nullptr) return;
  replayer.windows().enter_thread(call.thread);
  if (const Context* context = replayer.context()) observer(groups_[context->group], call);
}

const ProgramSource& ShaderSources::of(const Context& context, std::uint64_t program) {
  return groups_[context.group].programs[program].linked;
}

std::optional<ActiveProgram> ShaderSources::built_by(const Call& call, const Context& context) {
  const Function* function = find_function(call.name());
  const std::string_view name = function == nullptr ? "" : function->canonical().name;
  Objects& all = groups_[context.group];
  const auto object = static_cast<std::uint64_t>(call[0].integer());
  if (name == "glCompileShader") return ActiveProgram{.shaders = {all.shaders[object]}};
  if (name != "glLinkProgram") return std::nullopt;
  ActiveProgram linked{.traced = object};
  for (const std::uint64_t shader : all.programs[object].attached) linked.shaders.push_back(all.shaders[shader]);
  return linked;
}

std::vector<ActiveProgram> active_programs(Context& context, ShaderSources& sources, bool for_dispatch) {
  std::vector<ActiveProgram> programs;
  const GLint current = context.features.since(20, 20) ? get_integer(GL_CURRENT_PROGRAM) : 0;
  const GLint pipeline = current == 0 && context.features.pipelines ? get_integer(GL_PROGRAM_PIPELINE_BINDING) : 0;
  for (const auto& [stage, name] : kStages) {
    GLint real = current;
    if (pipeline != 0) glGetProgramPipelineiv(pipeline, stage, &real);
    if (real == 0 || (stage == GL_COMPUTE_SHADER) != for_dispatch) continue;
    auto program = std::find_if(programs.begin(), programs.end(),
                                [&](const ActiveProgram& other) { return other.real == static_cast<GLuint>(real); });
    if (program == programs.end()) {
      const std::uint64_t traced = context.names(ObjectClass::program).traced(real);
      program = programs.insert(programs.end(), {static_cast<GLuint>(real), traced, {}, pipeline != 0});
    }
    for (const ProgramSource::Shader& shader : sources.of(context, program->traced).shaders) {
      if (shader.stage == stage) program->shaders.push_back(shader);
    }
  }
  return programs;
}

}  // namespace retrace
