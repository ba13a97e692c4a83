#pragma once

#include <string>
#include <vector>

#include "gl/features.hpp"

namespace retrace {

/// A uniform of the default block. Each element of an array is one.
struct Uniform {
  std::string name;
  GLenum type = 0;
  GLint location = -1;
  std::vector<double> value;
};

struct BlockBinding {
  std::string name;
  GLenum interface = 0;  ///< GL_UNIFORM_BLOCK or GL_SHADER_STORAGE_BLOCK.
  GLint binding = 0;
};

// All take real programs of the current context, and leave its state as they find it.

std::vector<Uniform> uniforms_of(GLuint program);
/// By location.
void set_uniforms(GLuint program, const std::vector<Uniform>& uniforms);

std::vector<BlockBinding> blocks_of(const Features& features, GLuint program);
/// By name.
void set_blocks(GLuint program, const std::vector<BlockBinding>& blocks);

/// The texture target that a uniform of this type samples; 0 for any other type.
GLenum sampled_target(GLenum type);

}  // namespace retrace
