#include "gl/buffer_targets.hpp"

#include <algorithm>

#include "base/image.hpp"
#include "gl/own_calls.hpp"
#include "gl/restorer.hpp"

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

std::vector<std::uint8_t> read_buffer(const BufferRange& range) {
  GLuint copy = 0;
  glGenBuffers(1, &copy);
  Restorer restorer;
  restorer.at_end([=] { glDeleteBuffers(1, &copy); });
  restorer.set(GL_COPY_READ_BUFFER_BINDING, range.buffer, [](GLint name) { glBindBuffer(GL_COPY_READ_BUFFER, name); });
  restorer.set(GL_COPY_WRITE_BUFFER_BINDING, copy, [](GLint name) { glBindBuffer(GL_COPY_WRITE_BUFFER, name); });
  GLint64 whole = 0;
  glGetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &whole);
  const GLint64 size = std::min(range.size > 0 ? range.size : whole, whole - range.offset);
  if (size <= 0 || size > 4 * kMaxImagePixels) fail("a buffer of {} bytes cannot be read", size);
  take_gl_errors();
  glBufferData(GL_COPY_WRITE_BUFFER, size, nullptr, GL_STREAM_READ);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, range.offset, 0, size);
  if (take_gl_errors()) fail("the driver refuses to copy the buffer");
  const auto* bytes =
      static_cast<const std::uint8_t*>(glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, GL_MAP_READ_BIT));
  if (bytes == nullptr) fail("the driver refuses to map the buffer");
  restorer.at_end([] { glUnmapBuffer(GL_COPY_WRITE_BUFFER); });
  return {bytes, bytes + size};
}

GLuint buffer_bound_to(GLenum target) {
  for (const auto& [candidate, binding] : kBufferTargets) {
    if (candidate == target) return get_integer(binding);
  }
  return 0;
}

}  // namespace retrace
