#include "gl/buffer_targets.hpp"

#include "gl/features.hpp"

namespace retrace {

BufferRange range_bound_to(const IndexedTarget& target, GLint index) {
  GLint buffer = 0;
  glGetIntegeri_v(target.binding, index, &buffer);
  BufferRange range{static_cast<GLuint>(buffer)};
  if (buffer != 0) {
    glGetInteger64i_v(target.start, index, &range.offset);
    glGetInteger64i_v(target.size, index, &range.size);
  }
  return range;
}

GLuint buffer_bound_to(GLenum target) {
  for (const auto& [candidate, binding] : kBufferTargets) {
    if (candidate == target) return get_integer(binding);
  }
  return 0;
}

}  // namespace retrace
