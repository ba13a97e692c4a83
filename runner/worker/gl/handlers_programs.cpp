// Shader logs, and the locations and indices that a linker numbers as it likes.
#include <algorithm>

#include "gl/handlers.hpp"
#include "gl/shader_logs.hpp"

namespace retrace {
namespace {

ProgramMaps& maps_of(Invocation& call) { return call.context.group->programs[call.real_name(0)]; }

std::string text_in(const Value& value) { return std::string(value.bytes()); }

/// The subroutine interfaces stand in the same order as the stages here, and their uniforms six further on.
GLenum subroutines_of(std::int64_t stage) {
  constexpr GLenum kStages[] = {GL_VERTEX_SHADER,   GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
                                GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER,     GL_COMPUTE_SHADER};
  return GL_VERTEX_SUBROUTINE + (std::find(std::begin(kStages), std::end(kStages), stage) - std::begin(kStages));
}
GLenum subroutine_uniforms_of(std::int64_t stage) {
  return subroutines_of(stage) + (GL_VERTEX_SUBROUTINE_UNIFORM - GL_VERTEX_SUBROUTINE);
}

/// Applications never ask for a location that their shader fixes, so it must not pass for an element of another
/// uniform.
std::int32_t reach_of(Invocation& call, std::string name) {
  if (!call.context.group->has_explicit_locations || !call.context.features.since(43, 31))
    return LocationMap::kAnyReach;
  if (name.ends_with(']')) name.resize(std::min(name.rfind('['), name.size()));
  const GLuint index = glGetProgramResourceIndex(call.real_name(0), GL_UNIFORM, name.c_str());
  const GLenum property = GL_ARRAY_SIZE;
  GLint size = 1;
  if (index != GL_INVALID_INDEX)
    glGetProgramResourceiv(call.real_name(0), GL_UNIFORM, index, 1, &property, 1, nullptr, &size);
  return size;
}

void look_for_explicit_locations(Invocation& call, const Value& strings) {
  for (const Value& string : strings.items()) {
    const std::string_view source = string.bytes();
    for (auto at = source.find("location"); at != std::string_view::npos; at = source.find("location", at + 1)) {
      constexpr std::size_t kLongestDeclaration = 200;
      const std::string_view rest = source.substr(at, kLongestDeclaration);
      if (rest.find("uniform") < rest.find_first_of(";\n")) call.context.group->has_explicit_locations = true;
    }
  }
}

void learn(Invocation& call, GLenum interface, std::int64_t traced_number, std::uint64_t real_number,
           std::string_view name = {}) {
  const auto traced = static_cast<GLint>(traced_number);
  const auto real = static_cast<GLint>(real_number);
  if (traced < 0) return;
  ProgramMaps& maps = maps_of(call);
  if (interface != GL_UNIFORM) return maps.interfaces[interface].set(traced, real);
  maps.uniforms.set(traced, real, traced == real ? LocationMap::kAnyReach : reach_of(call, std::string(name)));
  if (traced != real) call.context.group->locations_moved = true;
}

void learn_result(Invocation& call, GLenum interface) {
  const std::uint64_t real = call.run();
  if (!call.call.result.is_null()) learn(call, interface, call.call.result.integer(), real, call["name"].bytes());
}

void learn_listed_uniform(Invocation& call) {
  const auto& [name, location] = maps_of(call).listed_uniforms[call["index"].integer()];
  if (!name.empty() && location)
    learn(call, GL_UNIFORM, *location, glGetUniformLocation(call.real_name(0), name.c_str()), name);
}

void learn_resource_name(Invocation& call) {
  const auto interface = static_cast<GLenum>(call["programInterface"].integer());
  const std::string name = text_in(call["name"]);
  if (name.empty()) return;
  if (interface == GL_UNIFORM) {
    maps_of(call).listed_uniforms[call["index"].integer()].first = name;
    learn_listed_uniform(call);
  } else if (interface == GL_UNIFORM_BLOCK || interface == GL_SHADER_STORAGE_BLOCK) {
    learn(call, interface, call["index"].integer(),
          glGetProgramResourceIndex(call.real_name(0), interface, name.c_str()));
  }
}

void learn_resource_properties(Invocation& call) {
  if (call["programInterface"].integer() != GL_UNIFORM) return;
  const auto properties = call["props"].items();
  const auto values = call["params"].items();
  for (std::size_t i = 0; i < std::min(properties.size(), values.size()); ++i) {
    if (properties[i].integer() != GL_LOCATION) continue;
    maps_of(call).listed_uniforms[call["index"].integer()].second = static_cast<GLint>(values[i].integer());
    learn_listed_uniform(call);
  }
}

/// The array is indexed by location and holds indices, and the driver may number both otherwise.
void select_subroutines(Invocation& call) {
  call.prepare();
  const std::int64_t stage = call.call[0].integer();
  GLint program = get_integer(GL_CURRENT_PROGRAM);
  if (const GLint pipeline = program == 0 ? get_integer(GL_PROGRAM_PIPELINE_BINDING) : 0) {
    glGetProgramPipelineiv(pipeline, stage, &program);
  }
  auto& interfaces = call.context.group->programs[program].interfaces;
  const auto traced = call["indices"].items();
  auto* real = call.scratch.zeroed<GLuint>(traced.size());
  for (std::size_t i = 0; i < traced.size(); ++i) {
    const auto location =
        static_cast<std::size_t>(interfaces[subroutine_uniforms_of(stage)].location(static_cast<GLint>(i)));
    real[location < traced.size() ? location : i] =
        interfaces[subroutines_of(stage)].index(static_cast<GLint>(traced[i].integer()));
  }
  if (!traced.empty()) call.set_pointer(2, real);
  call.invoke();
}

/// Lengths come from the strings as they were recorded, so a wrong one cannot make the driver read past them.
void set_source(Invocation& call) {
  look_for_explicit_locations(call, call.call[2]);
  call.prepare();
  const auto strings = call.call[2].items();
  const auto recorded = call.call[3].items();
  auto* lengths = call.scratch.zeroed<GLint>(strings.size());
  for (std::size_t i = 0; i < strings.size(); ++i) {
    const std::int64_t length = i < recorded.size() ? recorded[i].integer() : -1;
    lengths[i] = length < 0 ? -1 : static_cast<GLint>(std::min<std::int64_t>(length, strings[i].size));
  }
  if (!recorded.empty()) call.set_pointer(3, lengths);
  call.invoke();
}

void report_link(Invocation& call, GLuint program, const Value& traced) {
  if (call.context.in_begin_end) return;
  if (const auto log = link_failure(program))
    call.failures.add_broken(call.context, ObjectClass::program, traced.integer(), call.messages.add("link_log", *log));
}

void compile(Invocation& call) {
  call.run();
  if (call.context.in_begin_end) return;
  if (const auto log = compile_failure(call.real_name(0)))
    call.failures.add_broken(call.context, ObjectClass::shader, call.call[0].integer(),
                             call.messages.add("compile_log", *log));
}

void link(Invocation& call) {
  call.run();
  // The maps stay, as applications count on a second link to number alike.
  maps_of(call).listed_uniforms.clear();
  maps_of(call).samplers.reset();
  report_link(call, call.real_name(0), call.call[0]);
}

void create_program(Invocation& call) {
  look_for_explicit_locations(call, call["strings"]);
  const auto program = static_cast<GLuint>(call.run());
  call.context.group->programs.erase(program);
  if (!call.function.parameters.empty() && program != 0) report_link(call, program, call.call.result);
}

void load_assembly(Invocation& call) {
  call.run();
  if (call.context.is_busy() || get_integer(GL_PROGRAM_ERROR_POSITION_ARB) < 0) return;
  const auto* log = reinterpret_cast<const char*>(glGetString(GL_PROGRAM_ERROR_STRING_ARB));
  if (log != nullptr && *log != '\0') call.failures.add(call.messages.add("compile_log", log), call.call);
}

void check_attribute(Invocation& call) {
  const auto real = static_cast<GLint>(call.run());
  const std::int64_t traced = call.call.result.integer();
  if (traced >= 0 && real >= 0 && traced != real && !call.call.result.is_null()) {
    call.warn(fmt::format("attribute {} is at location {}, and was at {} in the recording", call["name"].bytes(), real,
                          traced));
  }
}

void learn_varying(Invocation& call) { learn_result(call, GL_TRANSFORM_FEEDBACK_VARYING); }

void select_varyings(Invocation& call) {
  call.prepare();
  auto* locations = reinterpret_cast<GLint*>(call.slot("locations").bits);
  const LocationMap& map = maps_of(call).interfaces[GL_TRANSFORM_FEEDBACK_VARYING];
  for (std::size_t i = 0; i < call["locations"].items().size(); ++i) locations[i] = map.index(locations[i]);
  call.invoke();
}

}  // namespace

void add_program_handlers(Handlers& handlers) {
  handlers.add({"glShaderSource"}, set_source);
  handlers.add({"glCompileShader", "glSpecializeShader", "glCompileShaderIncludeARB"}, compile);
  handlers.add({"glLinkProgram", "glProgramBinary"}, link);
  handlers.add({"glCreateProgram", "glCreateShaderProgramv", "glCreateShaderProgramEXT"}, create_program);
  handlers.add({"glProgramStringARB"}, load_assembly);
  handlers.add({"glUseProgram"}, [](Invocation& call) {
    call.run();
    if (call.context.list_mode != 0) call.context.listed_program = call.real_name(0);
  });

  handlers.add({"glGetAttribLocation"}, check_attribute);
  handlers.add({"glGetUniformLocation"}, [](Invocation& call) { learn_result(call, GL_UNIFORM); });
  handlers.add({"glGetUniformBlockIndex"}, [](Invocation& call) { learn_result(call, GL_UNIFORM_BLOCK); });
  handlers.add({"glGetProgramResourceLocation"}, [](Invocation& call) { learn_result(call, call.call[1].integer()); });
  handlers.add({"glGetProgramResourceIndex"}, [](Invocation& call) {
    // The index of a uniform is not its location, and only queries take it.
    const auto interface = static_cast<GLenum>(call.call[1].integer());
    const bool has_locations = interface >= GL_VERTEX_SUBROUTINE_UNIFORM && interface <= GL_COMPUTE_SUBROUTINE_UNIFORM;
    if (interface == GL_UNIFORM) {
      maps_of(call).listed_uniforms[call.call.result.integer()].first = text_in(call["name"]);
    } else if (!has_locations) {
      learn_result(call, interface);
    }
  });
  handlers.add({"glGetProgramResourceName"}, learn_resource_name);
  handlers.add({"glGetProgramResourceiv"}, learn_resource_properties);
  handlers.add({"glGetActiveUniformBlockName"}, [](Invocation& call) {
    const std::string name = text_in(call["uniformBlockName"]);
    if (name.empty()) return;
    const GLuint real = glGetUniformBlockIndex(call.real_name(0), name.c_str());
    if (real != GL_INVALID_INDEX) learn(call, GL_UNIFORM_BLOCK, call.call[1].integer(), real);
  });
  handlers.add({"glGetSubroutineIndex"},
               [](Invocation& call) { learn_result(call, subroutines_of(call.call[1].integer())); });
  handlers.add({"glGetSubroutineUniformLocation"},
               [](Invocation& call) { learn_result(call, subroutine_uniforms_of(call.call[1].integer())); });
  handlers.add({"glGetActiveSubroutineName"}, [](Invocation& call) {
    const std::string name = text_in(call["name"]);
    const auto stage = static_cast<GLenum>(call.call[1].integer());
    if (name.empty()) return;
    learn(call, subroutines_of(stage), call["index"].integer(),
          glGetSubroutineIndex(call.real_name(0), stage, name.c_str()));
  });
  handlers.add({"glUniformSubroutinesuiv"}, select_subroutines);
  handlers.add({"glGetVaryingLocationNV"}, learn_varying);
  handlers.add({"glTransformFeedbackVaryingsNV"}, select_varyings);
}

}  // namespace retrace
