#include "gl/list_offsets.hpp"

#include <cmath>
#include <cstring>

#include "gl/pixel_size.hpp"

namespace retrace {

GLuint list_offset_at(const char* bytes, GLenum type) {
  const auto load = [&]<class Number>(Number number) {
    std::memcpy(&number, bytes, sizeof number);
    return number;
  };
  switch (type) {
    case GL_BYTE:
      return load(GLbyte{});
    case GL_SHORT:
      return load(GLshort{});
    case GL_UNSIGNED_SHORT:
      return load(GLushort{});
    case GL_INT:
    case GL_UNSIGNED_INT:
      return load(GLuint{});
    case GL_FLOAT:
      return static_cast<GLuint>(std::llrint(std::trunc(load(GLfloat{}))));
    default:  // One to four bytes, the highest first.
      GLuint offset = 0;
      for (int i = 0; i < bytes_of_type(type); ++i) offset = offset << 8 | static_cast<GLubyte>(bytes[i]);
      return offset;
  }
}

}  // namespace retrace
