#include "gl/shader_logs.hpp"

#include <algorithm>

namespace retrace {
namespace {

std::optional<std::string> failure_of(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get,
                                      PFNGLGETSHADERINFOLOGPROC get_log) {
  GLint succeeded = GL_TRUE;
  get(object, status, &succeeded);
  if (succeeded != GL_FALSE) return std::nullopt;
  GLint room = 0;
  get(object, GL_INFO_LOG_LENGTH, &room);
  std::string log(std::max(room, 0) + 1, '\0');
  GLsizei length = 0;
  get_log(object, static_cast<GLsizei>(log.size()), &length, log.data());
  log.resize(std::clamp(length, 0, std::max(room, 0)));
  return log.empty() ? "it failed, and the driver's log is empty" : log;
}

}  // namespace

std::optional<std::string> compile_failure(GLuint shader) {
  if (glIsShader(shader) == GL_FALSE) return std::nullopt;
  return failure_of(shader, GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
}

std::optional<std::string> link_failure(GLuint program) {
  if (glIsProgram(program) == GL_FALSE) return std::nullopt;
  return failure_of(program, GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
}

}  // namespace retrace
