#include "probe/uniforms.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "gl/active_uniforms.hpp"
#include "gl/enum_names.hpp"
#include "gl/restorer.hpp"

namespace retrace {
namespace {

constexpr GLsizei kLongestName = 512;

struct Shape {
  enum class Base { floats, doubles, integers, unsigned_integers } base = Base::integers;
  int columns = 1;
  int rows = 1;
};

/// The name of a type says it all: GL_FLOAT_VEC3, GL_DOUBLE_MAT2x4. Samplers and images are one integer.
Shape shape_of(GLenum type) {
  const std::string name = enum_name(type);
  Shape shape;
  if (contains(name, "SAMPLER") || contains(name, "IMAGE")) return shape;
  if (name.starts_with("GL_FLOAT")) shape.base = Shape::Base::floats;
  if (name.starts_with("GL_DOUBLE")) shape.base = Shape::Base::doubles;
  if (name.starts_with("GL_UNSIGNED_INT")) shape.base = Shape::Base::unsigned_integers;
  if (contains(name, "_VEC") || contains(name, "_MAT")) shape.rows = name.back() - '0';
  if (const std::size_t matrix = name.find("_MAT"); matrix != std::string::npos) shape.columns = name[matrix + 4] - '0';
  return shape;
}

template <class T>
std::vector<double> value_as(void (*get)(GLuint, GLint, T*), GLuint program, GLint location, const Shape& shape) {
  std::array<T, 16> values{};
  get(program, location, values.data());
  return {values.begin(), values.begin() + shape.columns * shape.rows};
}

std::vector<double> value_of(GLuint program, GLint location, const Shape& shape) {
  if (shape.base == Shape::Base::floats) return value_as(glGetUniformfv, program, location, shape);
  if (shape.base == Shape::Base::doubles) return value_as(glGetUniformdv, program, location, shape);
  if (shape.base == Shape::Base::integers) return value_as(glGetUniformiv, program, location, shape);
  return value_as(glGetUniformuiv, program, location, shape);
}

template <class T>
void set_as(const Uniform& uniform, const Shape& shape, std::array<void (*)(GLint, GLsizei, const T*), 4> vectors,
            std::array<void (*)(GLint, GLsizei, GLboolean, const T*), 9> matrices = {}) {
  std::array<T, 16> values{};
  for (std::size_t i = 0; i < std::min(uniform.value.size(), values.size()); ++i) {
    const double value = uniform.value[i];
    values[i] = std::is_integral_v<T> ? static_cast<T>(static_cast<std::int64_t>(std::clamp(value, -9e18, 9e18)))
                                      : static_cast<T>(value);
  }
  if (shape.columns == 1) return vectors[shape.rows - 1](uniform.location, 1, values.data());
  matrices[(shape.columns - 2) * 3 + shape.rows - 2](uniform.location, 1, GL_FALSE, values.data());
}

void set_uniform(const Uniform& uniform) {
  const Shape shape = shape_of(uniform.type);
  switch (shape.base) {
    case Shape::Base::floats:
      return set_as<GLfloat>(
          uniform, shape, {glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv},
          {glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv, glUniformMatrix3x2fv, glUniformMatrix3fv,
           glUniformMatrix3x4fv, glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv});
    case Shape::Base::doubles:
      return set_as<GLdouble>(
          uniform, shape, {glUniform1dv, glUniform2dv, glUniform3dv, glUniform4dv},
          {glUniformMatrix2dv, glUniformMatrix2x3dv, glUniformMatrix2x4dv, glUniformMatrix3x2dv, glUniformMatrix3dv,
           glUniformMatrix3x4dv, glUniformMatrix4x2dv, glUniformMatrix4x3dv, glUniformMatrix4dv});
    case Shape::Base::integers:
      return set_as<GLint>(uniform, shape, {glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv});
    case Shape::Base::unsigned_integers:
      return set_as<GLuint>(uniform, shape, {glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv});
  }
}

}  // namespace

std::vector<Uniform> uniforms_of(GLuint program) {
  std::vector<Uniform> uniforms;
  for (const auto& [text, type, elements] : active_uniforms(program)) {
    std::string_view stem = text;
    if (stem.ends_with("[0]")) stem.remove_suffix(3);
    const Shape shape = shape_of(type);
    for (GLint element = 0; element < elements; ++element) {
      const std::string name = elements > 1 ? fmt::format("{}[{}]", stem, element) : text;
      const GLint location = glGetUniformLocation(program, name.c_str());
      if (location < 0) break;  // It is built in, or the member of a block.
      uniforms.push_back({name, type, location, value_of(program, location, shape)});
    }
  }
  return uniforms;
}

void set_uniforms(GLuint program, const std::vector<Uniform>& uniforms) {
  Restorer restorer;
  restorer.set(GL_CURRENT_PROGRAM, program, [](GLint name) { glUseProgram(name); });
  for (const Uniform& uniform : uniforms) set_uniform(uniform);
}

std::vector<BlockBinding> blocks_of(const Features& features, GLuint program) {
  std::vector<BlockBinding> blocks;
  char name[kLongestName] = {};
  GLint count = 0;
  if (features.since(31, 30)) glGetProgramiv(program, GL_ACTIVE_UNIFORM_BLOCKS, &count);
  for (GLint index = 0; index < count; ++index) {
    glGetActiveUniformBlockName(program, index, kLongestName, nullptr, name);
    BlockBinding& block = blocks.emplace_back(BlockBinding{name, GL_UNIFORM_BLOCK});
    glGetActiveUniformBlockiv(program, index, GL_UNIFORM_BLOCK_BINDING, &block.binding);
  }
  count = 0;
  if (features.since(43, 31)) glGetProgramInterfaceiv(program, GL_SHADER_STORAGE_BLOCK, GL_ACTIVE_RESOURCES, &count);
  for (GLint index = 0; index < count; ++index) {
    constexpr GLenum kBinding = GL_BUFFER_BINDING;
    glGetProgramResourceName(program, GL_SHADER_STORAGE_BLOCK, index, kLongestName, nullptr, name);
    BlockBinding& block = blocks.emplace_back(BlockBinding{name, GL_SHADER_STORAGE_BLOCK});
    glGetProgramResourceiv(program, GL_SHADER_STORAGE_BLOCK, index, 1, &kBinding, 1, nullptr, &block.binding);
  }
  return blocks;
}

void set_blocks(GLuint program, const std::vector<BlockBinding>& blocks) {
  for (const BlockBinding& block : blocks) {
    if (block.interface == GL_UNIFORM_BLOCK) {
      const GLuint index = glGetUniformBlockIndex(program, block.name.c_str());
      if (index != GL_INVALID_INDEX) glUniformBlockBinding(program, index, block.binding);
      continue;
    }
    // In ES only the shader sets this binding, and there is no function to do it.
    constexpr GLenum kBinding = GL_BUFFER_BINDING;
    const GLuint index = glGetProgramResourceIndex(program, block.interface, block.name.c_str());
    GLint binding = block.binding;
    if (index != GL_INVALID_INDEX)
      glGetProgramResourceiv(program, block.interface, index, 1, &kBinding, 1, nullptr, &binding);
    if (binding != block.binding) glShaderStorageBlockBinding(program, index, block.binding);
  }
}

GLenum sampled_target(GLenum type) {
  // The longer of two shapes that start alike comes first.
  constexpr std::pair<const char*, GLenum> kShapes[] = {
      {"SAMPLER_2D_MULTISAMPLE_ARRAY", GL_TEXTURE_2D_MULTISAMPLE_ARRAY},
      {"SAMPLER_2D_MULTISAMPLE", GL_TEXTURE_2D_MULTISAMPLE},
      {"SAMPLER_2D_ARRAY", GL_TEXTURE_2D_ARRAY},
      {"SAMPLER_2D_RECT", GL_TEXTURE_RECTANGLE},
      {"SAMPLER_2D", GL_TEXTURE_2D},
      {"SAMPLER_1D_ARRAY", GL_TEXTURE_1D_ARRAY},
      {"SAMPLER_1D", GL_TEXTURE_1D},
      {"SAMPLER_3D", GL_TEXTURE_3D},
      {"SAMPLER_CUBE_MAP_ARRAY", GL_TEXTURE_CUBE_MAP_ARRAY},
      {"SAMPLER_CUBE", GL_TEXTURE_CUBE_MAP},
      {"SAMPLER_BUFFER", GL_TEXTURE_BUFFER}};
  const std::string name = enum_name(type);
  for (const auto& [shape, target] : kShapes) {
    if (contains(name, shape)) return target;
  }
  return 0;
}

}  // namespace retrace
