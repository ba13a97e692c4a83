// Shaders, programs, pipelines and uniforms.
#include <algorithm>

#include "plan/access.hpp"

namespace retrace::plan {
namespace {

template <class Object>
const Ref<Object>& named(const Names<Object>& names, std::uint64_t name) {
  const auto found = names.find(name);
  if (found == names.end()) throw Untrackable{"it names a shader or a program that does not exist"};
  return found->second;
}

Program& program_in(Tracker& tracker, const GlCall& call) { return *named(tracker.shared().programs, call[0]); }
Shader& shader_in(Tracker& tracker, const GlCall& call) { return *named(tracker.shared().shaders, call[0]); }

ShaderFacts examine_strings(std::span<const Value> strings, std::span<const Value> lengths) {
  std::string source;
  for (std::size_t i = 0; i < strings.size(); ++i) {
    const std::string_view text = strings[i].bytes();
    source += i < lengths.size() && lengths[i].integer() >= 0 ? text.substr(0, lengths[i].integer()) : text;
  }
  if (strings.empty() || contains(source, std::string_view("\0", 1))) return {ShaderAccess::anything()};
  return examine_shader(source);
}

void create_shader(Tracker& tracker, const GlCall& call) {
  tracker.runs_if_cautious();
  tracker.flow.rely();
  tracker.shared().shaders[call.call.result.integer()] = std::make_shared<Shader>(
      Shader{tracker.flow.add_cell(), tracker.flow.add_cell(), static_cast<std::uint32_t>(call[0])});
}

void create_program(Tracker& tracker, const GlCall& call) {
  Flow& flow = tracker.flow;
  const std::uint64_t name = call.call.result.integer();
  const Cell all = flow.add_cell(Cell::everything, {"program", name});
  const auto program = std::make_shared<Program>(Program{all, flow.add_cell(all), flow.add_cell(all)});
  if (call.has("strings")) {
    program->reach = examine_strings(call.value("strings").items(), {}).reach;
    program->links = 1;
  }
  tracker.runs_if_cautious();
  flow.rely();
  tracker.shared().programs[name] = program;
}

/// A shader's name stays valid while it is attached, and a program's while it is in use.
void delete_program(Tracker& tracker, const GlCall& call) {
  tracker.runs_if_cautious();
  const auto found = tracker.shared().programs.find(call[0]);
  if (found == tracker.shared().programs.end()) return;
  tracker.flow.needs(tracker.context().current_program);
  found->second->is_known_to_link = false;
}

void set_source(Tracker& tracker, const GlCall& call) {
  Shader& shader = shader_in(tracker, call);
  const auto strings = call.call[2].items();
  shader.written = examine_strings(strings.first(std::min<std::size_t>(strings.size(), call[1])), call.call[3].items());
  tracker.flow.replaces(shader.source).rely();
}

void compile_shader(Tracker& tracker, const GlCall& call) {
  Shader& shader = shader_in(tracker, call);
  shader.compiled = shader.written;
  tracker.flow.reads(shader.source).replaces(shader.binary).rely();
}

void load_shader_binaries(Tracker& tracker, const GlCall& call) {
  tracker.flow.must_run();
  for (const Value& name : call.call[1].items()) {
    Shader& shader = *named(tracker.shared().shaders, name.integer());
    for (ShaderFacts* facts : {&shader.written, &shader.compiled}) *facts = {ShaderAccess::anything()};
  }
}

void attach_shader(Tracker& tracker, const GlCall& call) {
  Program& program = program_in(tracker, call);
  const Ref<Shader>& shader = named(tracker.shared().shaders, call[1]);
  tracker.runs_if_cautious();
  tracker.flow.changes(program.build).rely();
  std::erase(program.shaders, shader);
  if (call.name() == "AttachShader") program.shaders.push_back(shader);
}

std::optional<std::vector<SamplerUse>> samplers_in(const Program& program) {
  std::vector<SamplerUse> all;
  for (const auto& shader : program.shaders) {
    if (!shader->compiled.samplers) return std::nullopt;
    all.insert(all.end(), shader->compiled.samplers->begin(), shader->compiled.samplers->end());
  }
  return all;
}

std::optional<PlainPosition> position_of(Program& program) {
  if (program.shaders.size() != 2 || !program.has_both_stages || program.has_moved_outputs) return std::nullopt;
  const bool is_vertex_first = program.shaders[0]->stage == GL_VERTEX_SHADER;
  std::optional<PlainPosition> position = program.shaders[is_vertex_first ? 0 : 1]->compiled.position;
  program.coloured_channels = program.shaders[is_vertex_first ? 1 : 0]->compiled.coloured_channels;
  if (!position || program.coloured_channels == 0) return std::nullopt;
  const auto bound = program.attribute_locations.find(position->attribute);
  if (!position->location && bound != program.attribute_locations.end()) position->location = bound->second;
  return position->location ? position : std::nullopt;
}

/// A link that fails leaves the old code in use, so what earlier links could reach still counts.
void link_program(Tracker& tracker, const GlCall& call) {
  Program& program = program_in(tracker, call);
  const auto has_stage = [&](std::uint32_t stage) {
    return std::ranges::any_of(program.shaders, [&](const auto& shader) { return shader->stage == stage; });
  };
  const bool is_binary = call.name() == "ProgramBinary";
  if (is_binary) program.reach = ShaderAccess::anything();
  for (const auto& shader : program.shaders) {
    program.reach |= shader->compiled.reach;
    std::uint64_t& cost = shader->stage == GL_VERTEX_SHADER ? program.vertex_cost : program.pixel_cost;
    cost = std::max(cost, shader->compiled.cost);
    tracker.flow.reads(shader->binary);
  }
  program.has_both_stages = (program.links == 0 || program.has_both_stages) && !is_binary &&
                            has_stage(GL_VERTEX_SHADER) && has_stage(GL_FRAGMENT_SHADER);
  const auto is_usual = [](const auto& shader) {
    return shader->stage == GL_VERTEX_SHADER || shader->stage == GL_FRAGMENT_SHADER;
  };
  program.has_only_both_stages =
      program.links == 0 && program.has_both_stages && std::ranges::all_of(program.shaders, is_usual);
  program.samplers = program.links == 0 && !is_binary ? samplers_in(program) : std::nullopt;
  program.position = ++program.links == 1 ? position_of(program) : std::nullopt;
  program.is_known_to_link = false;
  // Whether a second link takes effect at once depends on whether the program is in use.
  if (program.links > 1) tracker.flow.needs(tracker.context().current_program);
  tracker.flow.changes(program.build).costs(kLinkCost);
}

void note_link_status(Tracker& tracker, const GlCall& call) {
  const auto found = tracker.shared().programs.find(call[0]);
  const auto answer = call.call[2].items();
  if (found == tracker.shared().programs.end() || call[1] != GL_LINK_STATUS || answer.empty()) return;
  found->second->is_known_to_link = answer[0].integer() != 0;
  // A trimmed trace keeps the answer, by which a replay tells the application's faults from the driver's.
  if (!tracker.is_cautious()) tracker.flow.replaces_part(found->second->build, {kQueryKey});
}

void note_compile_status(Tracker& tracker, const GlCall& call) {
  const auto found = tracker.shared().shaders.find(call[0]);
  if (!tracker.is_cautious() && found != tracker.shared().shaders.end() && call[1] == GL_COMPILE_STATUS)
    tracker.flow.changes(found->second->binary);
}

/// These prepare a link, or teach the replayer how the driver numbers what is in the program.
void adjust_program(Tracker& tracker, const GlCall& call) {
  Program& program = program_in(tracker, call);
  const std::string_view name = call.name();
  // Some applications ask again in every frame.
  if (name == "GetUniformLocation" || name == "GetAttribLocation")
    tracker.flow.replaces_part(program.build, {call.meaning.kind, static_cast<std::uint64_t>(program.links),
                                               std::hash<std::string_view>()(call.call[1].bytes())});
  else
    tracker.flow.changes(program.build);
  if (name == "BindAttribLocation")
    program.attribute_locations[std::string(call.call[2].bytes())] = static_cast<int>(call[1]);
  if (name.starts_with("BindFragDataLocation")) program.has_moved_outputs |= call[1] != 0 || call.get("index") != 0;
  if (name != "GetUniformLocation" || call.call.result.is_null()) return;
  const auto location = static_cast<GLint>(call.call.result.integer());
  program.is_known_to_link |= location >= 0;
  if (!program.samplers) return;
  program.locations[std::string(call.call[1].bytes())] = location;
  program.scalars.try_emplace(location);
}

/// If the program did not link, this fails and the one before stays in use. Without a record, only the driver can tell.
void use_program(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  context.program = call[0] != 0 ? named(tracker.shared().programs, call[0]) : nullptr;
  if (context.program) tracker.flow.needs(context.program->build);
  if (context.program && !context.program->is_known_to_link && !tracker.goes_by_the_book()) tracker.flow.must_run();
  if (context.feedback->is_active) tracker.flow.must_run();
  tracker.flow.replaces(context.current_program).rely();
}

Ref<Pipeline> pipeline_in(Tracker& tracker, const GlCall& call) {
  Ref<Pipeline>& pipeline = tracker.context().pipelines[call[0]];
  if (!pipeline) pipeline = std::make_shared<Pipeline>();
  tracker.must_succeed();
  return pipeline;
}

void bind_pipeline(Tracker& tracker, const GlCall& call) {
  const Ref<Pipeline> pipeline = pipeline_in(tracker, call);
  tracker.context().pipeline = call[0] != 0 ? pipeline : nullptr;
}

void fill_pipeline(Tracker& tracker, const GlCall& call) {
  const Ref<Pipeline> pipeline = pipeline_in(tracker, call);
  const std::uint64_t name = call.get("program");
  const Ref<Program> program = name != 0 ? named(tracker.shared().programs, name) : nullptr;
  if (program) tracker.flow.needs(program->build);
  if (!call.has("stages"))
    pipeline->active = program;
  else if (program && std::ranges::count(pipeline->programs, program) == 0)
    pipeline->programs.push_back(program);
}

void write_uniform(Tracker& tracker, const GlCall& call, Program& program, std::size_t first) {
  const std::int64_t location = call[first];
  const bool is_array = call.meaning.function->parameters.back().role == Role::array;
  const std::int64_t count = is_array ? call[first + 1] : 1;
  tracker.flow.needs(program.build)
      .replaces_part(program.uniforms,
                     {call.meaning.kind, static_cast<std::uint64_t>(location), static_cast<std::uint64_t>(count)})
      .rely();
  if (location < 0 || !program.reach.samples || !contains(call.name(), "Uniform1")) return;
  const Value& value = call.call[first + (is_array ? 2 : 1)];
  const auto scalar = program.scalars.find(location);
  if (scalar == program.scalars.end() || (is_array && value.items().empty()))
    program.samplers.reset();
  else
    scalar->second = (is_array ? value.items()[0] : value).number();
  if (!contains(call.name(), "Uniform1i")) return;
  Units& units = program.integer_uniforms[{call.meaning.kind, location, count}] = {};
  if (value.has_bytes()) units.add_all();
  for (const Value& item : is_array ? value.items() : std::span(&value, 1)) units.add(item.integer());
}

void set_uniform(Tracker& tracker, const GlCall& call) {
  const Context& context = tracker.context();
  Program* const program = context.program    ? context.program.get()
                           : context.pipeline ? context.pipeline->active.get()
                                              : nullptr;
  tracker.flow.needs(context.current_program);
  if (program != nullptr) write_uniform(tracker, call, *program, 0);
}

void set_named_uniform(Tracker& tracker, const GlCall& call) {
  write_uniform(tracker, call, program_in(tracker, call), 1);
}

void choose_subroutines(Tracker& tracker, const GlCall&) {
  const Context& context = tracker.context();
  tracker.flow.needs(context.current_program).must_run();
  if (context.program) tracker.flow.needs(context.program->build);
  if (!context.pipeline) return;
  for (const auto& program : context.pipeline->programs) tracker.flow.needs(program->build);
}

constexpr Rule kProgramRules[] = {
    {"CreateShader", create_shader},
    {"CreateProgram CreateShaderProgramv", create_program},
    {"DeleteProgram DeleteObjectARB", delete_program},
    {"DeleteShader ReleaseShaderCompiler", run_if_cautious},
    {"SpecializeShader", always_run},
    {"GetShaderiv", note_compile_status},
    {"ShaderSource", set_source},
    {"CompileShader", compile_shader},
    {"ShaderBinary", load_shader_binaries},
    {"AttachShader DetachShader", attach_shader},
    {"LinkProgram ProgramBinary", link_program},
    {"GetProgramiv GetObjectParameterivARB", note_link_status},
    {"BindAttribLocation BindFragDataLocation* ProgramParameteri TransformFeedbackVaryings GetUniformLocation "
     "GetAttribLocation GetUniformBlockIndex GetActiveUniformBlockName GetProgramResourceIndex "
     "GetProgramResourceLocation GetProgramResourceName GetProgramResourceiv GetSubroutine* GetActiveSubroutineName",
     adjust_program},
    {"UniformBlockBinding ShaderStorageBlockBinding", adjust_program, ListMode::unsure},
    {"UseProgram", use_program, ListMode::unsure},
    {"BindProgramPipeline", bind_pipeline, ListMode::unsure},
    {"UseProgramStages ActiveShaderProgram", fill_pipeline, ListMode::unsure},
    {"Uniform[1-4]* UniformMatrix*", set_uniform, ListMode::compiled},
    {"ProgramUniform[1-4]* ProgramUniformMatrix*", set_named_uniform, ListMode::unsure},
    {"UniformSubroutinesuiv", choose_subroutines, ListMode::unsure},
    {"BindProgramARB ProgramStringARB ProgramEnvParameter* ProgramLocalParameter*", always_run, ListMode::compiled},
};

}  // namespace

std::span<const Rule> program_rules() { return kProgramRules; }

}  // namespace retrace::plan
