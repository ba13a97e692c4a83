#include "probe/program_variants.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "gl/shader_logs.hpp"
#include "gl/vertex_inputs.hpp"
#include "probe/uniforms.hpp"

namespace retrace {
namespace {

GLuint build_variant(Context& context, const ActiveProgram& original, const ProgramSource& source) {
  const GLuint program = glCreateProgram();
  context.reserve(ObjectClass::program, program);
  for (const ProgramSource::Shader& part : source.shaders) {
    const GLuint shader = glCreateShader(part.stage);
    const char* text = part.text.c_str();
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    const auto log = compile_failure(shader);
    glDeleteShader(shader);
    context.reserve(ObjectClass::shader, shader);
    if (log) fail("the {} shader does not compile:\n{}", stage_name(part.stage), *log);
  }
  for (const auto& [location, name] : attribute_names(original.real)) {
    if (!name.starts_with("gl_")) glBindAttribLocation(program, location, name.c_str());
  }
  for (const auto& [name, location, index] : source.outputs) {
    index == 0 ? glBindFragDataLocation(program, location, name.c_str())
               : glBindFragDataLocationIndexed(program, location, index, name.c_str());
  }
  if (original.in_pipeline) glProgramParameteri(program, GL_PROGRAM_SEPARABLE, GL_TRUE);
  glLinkProgram(program);
  if (const auto log = link_failure(program)) fail("the program does not link:\n{}", *log);
  return program;
}

void copy_settings(const Features& features, GLuint from, GLuint to) {
  std::map<std::string, Uniform> values;
  for (Uniform& uniform : uniforms_of(from)) values[uniform.name] = uniform;
  std::vector<Uniform> uniforms = uniforms_of(to);
  for (Uniform& uniform : uniforms) {
    const auto original = values.find(uniform.name);
    if (original != values.end() && original->second.type == uniform.type) uniform.value = original->second.value;
  }
  set_uniforms(to, uniforms);
  set_blocks(to, blocks_of(features, from));
}

}  // namespace

GLuint ProgramVariants::use(Context& context, const ActiveProgram& program, const ProgramSource& source,
                            const std::map<GLenum, std::string>& replaced, Restorer& restorer) {
  if (program.real != 0 && source.shaders.empty()) fail("program {} was not built from source", program.traced);
  ProgramSource changed = source;
  std::erase_if(changed.shaders, [&](const ProgramSource::Shader& shader) { return replaced.contains(shader.stage); });
  for (const auto& [stage, text] : replaced) changed.shaders.push_back({stage, text});
  std::string all_text;
  for (const auto& [stage, text] : changed.shaders) all_text += fmt::format("{}:{}:{}", stage, text.size(), text);

  GLuint& variant = built_[{context.group.get(), program.traced, all_text}];
  if (variant == 0) variant = build_variant(context, program, changed);
  if (program.real != 0) copy_settings(context.features, program.real, variant);
  if (!program.in_pipeline) {
    restorer.set(GL_CURRENT_PROGRAM, variant, glUseProgram);
    return variant;
  }
  const GLuint pipeline = get_integer(GL_PROGRAM_PIPELINE_BINDING);
  GLbitfield stages = 0;
  for (const auto& [stage, bit] : kStageBits) {
    GLint provider = 0;
    glGetProgramPipelineiv(pipeline, stage, &provider);
    if (static_cast<GLuint>(provider) == program.real) stages |= bit;
  }
  glUseProgramStages(pipeline, stages, variant);
  restorer.at_end([=, original = program.real] { glUseProgramStages(pipeline, stages, original); });
  return variant;
}

std::string flat_fragment_shader(const ActiveProgram& program) {
  std::string version;
  for (const std::string& line : split(program.shaders.empty() ? "" : program.shaders[0].text, '\n')) {
    const std::string_view words = trim(line);
    if (version.empty() && words.starts_with('#') && trim(words.substr(1)).starts_with("version")) version = words;
  }
  const std::size_t digits = std::min(version.find_first_of("0123456789"), version.size());
  const bool declares_outputs = parse_integer(version.substr(digits, 3)).value_or(110) >= 130;
  return fmt::format(
      "{}\n#ifdef GL_ES\nprecision mediump float;\n#endif\n{}void main() {{ {} = vec4(1.0, 0.0, 1.0, 1.0); }}\n",
      version, declares_outputs ? "out vec4 color;\n" : "", declares_outputs ? "color" : "gl_FragColor");
}

}  // namespace retrace
