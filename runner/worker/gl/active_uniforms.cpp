#include "gl/active_uniforms.hpp"

namespace retrace {

std::vector<ActiveUniform> active_uniforms(GLuint program) {
  GLint count = 0;
  glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &count);
  std::vector<ActiveUniform> uniforms;
  for (GLint index = 0; index < count; ++index) {
    char name[512] = {};
    ActiveUniform& uniform = uniforms.emplace_back();
    glGetActiveUniform(program, index, sizeof name, nullptr, &uniform.elements, &uniform.type, name);
    uniform.name = name;
  }
  return uniforms;
}

}  // namespace retrace
