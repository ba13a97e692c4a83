#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gl/features.hpp"

namespace retrace {

/// One array of the bound vertex array object.
struct VertexInput {
  GLint location = -1;  ///< -1 for a fixed-function array.
  GLenum array = 0;     ///< Such as GL_NORMAL_ARRAY, for a fixed-function one.
  GLint unit = 0;       ///< Of a texture coordinate array.
  bool enabled = false;
  bool normalized = false;
  bool is_integer = false;
  GLint size = 0;
  GLenum type = 0;
  GLint stride = 0;
  GLuint buffer = 0;
  void* pointer = nullptr;  ///< An offset where there is a buffer.
  GLint divisor = 0;

  /// Such as "gl_Normal"; empty for a generic one.
  std::string built_in_name() const;
};

/// The names of a real program's active attributes, by location. None for program 0.
std::map<GLint, std::string> attribute_names(GLuint program);

std::vector<VertexInput> vertex_inputs(const Features& features);

/// Into the bound vertex array object. It changes the array buffer's binding and the client's active texture.
void set_vertex_input(const Features& features, const VertexInput& input);

}  // namespace retrace
