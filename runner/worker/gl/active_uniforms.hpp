#pragma once

#include <string>
#include <vector>

#include "gl/context.hpp"

namespace retrace {

struct ActiveUniform {
  std::string name;  ///< That of an array ends in "[0]".
  GLenum type = 0;
  GLint elements = 0;
};

/// Of a linked program of the current context, by its real name.
std::vector<ActiveUniform> active_uniforms(GLuint program);

}  // namespace retrace
