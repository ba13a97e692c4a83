#include "gl/vertex_inputs.hpp"

#include "gl/restorer.hpp"

namespace retrace {
namespace {

struct FixedArray {
  GLenum array;
  const char* name;
  GLenum size;  ///< These are queries. Normals have no size.
  GLenum type;
  GLenum stride;
  GLenum buffer;
  GLenum pointer;
};

#define RETRACE_ARRAY(kind, name, size)                                                                                \
  {                                                                                                                    \
    GL_##kind##_ARRAY, name, size, GL_##kind##_ARRAY_TYPE, GL_##kind##_ARRAY_STRIDE, GL_##kind##_ARRAY_BUFFER_BINDING, \
        GL_##kind##_ARRAY_POINTER                                                                                      \
  }
constexpr FixedArray kFixedArrays[] = {RETRACE_ARRAY(VERTEX, "gl_Vertex", GL_VERTEX_ARRAY_SIZE),
                                       RETRACE_ARRAY(NORMAL, "gl_Normal", 0),
                                       RETRACE_ARRAY(COLOR, "gl_Color", GL_COLOR_ARRAY_SIZE),
                                       RETRACE_ARRAY(TEXTURE_COORD, "gl_MultiTexCoord", GL_TEXTURE_COORD_ARRAY_SIZE)};
#undef RETRACE_ARRAY

VertexInput fixed_input(const FixedArray& kind, GLint unit) {
  VertexInput input{.array = kind.array,
                    .unit = unit,
                    .enabled = glIsEnabled(kind.array) == GL_TRUE,
                    .size = kind.size == 0 ? 3 : get_integer(kind.size),
                    .type = static_cast<GLenum>(get_integer(kind.type)),
                    .stride = get_integer(kind.stride),
                    .buffer = static_cast<GLuint>(get_integer(kind.buffer))};
  glGetPointerv(kind.pointer, &input.pointer);
  return input;
}

VertexInput generic_input(const Features& features, GLint location) {
  const auto setting = [&](GLenum name) {
    GLint value = 0;
    glGetVertexAttribiv(location, name, &value);
    return value;
  };
  VertexInput input{.location = location,
                    .enabled = setting(GL_VERTEX_ATTRIB_ARRAY_ENABLED) != 0,
                    .normalized = setting(GL_VERTEX_ATTRIB_ARRAY_NORMALIZED) != 0,
                    .is_integer = features.since(30, 30) && setting(GL_VERTEX_ATTRIB_ARRAY_INTEGER) != 0,
                    .size = setting(GL_VERTEX_ATTRIB_ARRAY_SIZE),
                    .type = static_cast<GLenum>(setting(GL_VERTEX_ATTRIB_ARRAY_TYPE)),
                    .stride = setting(GL_VERTEX_ATTRIB_ARRAY_STRIDE),
                    .buffer = static_cast<GLuint>(setting(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING)),
                    .divisor = features.since(33, 30) ? setting(GL_VERTEX_ATTRIB_ARRAY_DIVISOR) : 0};
  glGetVertexAttribPointerv(location, GL_VERTEX_ATTRIB_ARRAY_POINTER, &input.pointer);
  if (input.buffer != 0 && features.since(43, 31)) {
    // Since then a format and a binding may be set apart, and the pointer tells only what glVertexAttribPointer did.
    const GLint binding = setting(GL_VERTEX_ATTRIB_BINDING);
    GLint64 offset = 0;
    glGetInteger64i_v(GL_VERTEX_BINDING_OFFSET, binding, &offset);
    glGetIntegeri_v(GL_VERTEX_BINDING_STRIDE, binding, &input.stride);
    input.pointer = reinterpret_cast<void*>(offset + setting(GL_VERTEX_ATTRIB_RELATIVE_OFFSET));
  }
  return input;
}

}  // namespace

std::string VertexInput::built_in_name() const {
  for (const FixedArray& kind : kFixedArrays) {
    if (kind.array == array) return kind.name + (array == GL_TEXTURE_COORD_ARRAY ? std::to_string(unit) : "");
  }
  return "";
}

std::map<GLint, std::string> attribute_names(GLuint program) {
  std::map<GLint, std::string> names;
  GLint count = 0;
  if (program != 0) glGetProgramiv(program, GL_ACTIVE_ATTRIBUTES, &count);
  for (GLint index = 0; index < count; ++index) {
    char name[512] = {};
    GLint size = 0;
    GLenum type = 0;
    glGetActiveAttrib(program, index, sizeof name, nullptr, &size, &type, name);
    if (const GLint location = glGetAttribLocation(program, name); location >= 0) names[location] = name;
  }
  return names;
}

std::vector<VertexInput> vertex_inputs(const Features& features) {
  std::vector<VertexInput> inputs;
  if (features.is_compatibility() || !features.since(10, 20)) {
    for (const FixedArray& kind : kFixedArrays) {
      const GLint units = kind.array == GL_TEXTURE_COORD_ARRAY ? get_integer(GL_MAX_TEXTURE_UNITS) : 1;
      for (GLint unit = 0; unit < units; ++unit) {
        Restorer restorer;
        restorer.set(GL_CLIENT_ACTIVE_TEXTURE, GL_TEXTURE0 + unit, glClientActiveTexture);
        inputs.push_back(fixed_input(kind, unit));
      }
    }
  }
  const GLint locations = features.since(20, 20) ? get_integer(GL_MAX_VERTEX_ATTRIBS) : 0;
  for (GLint location = 0; location < locations; ++location) inputs.push_back(generic_input(features, location));
  return inputs;
}

void set_vertex_input(const Features& features, const VertexInput& input) {
  glBindBuffer(GL_ARRAY_BUFFER, input.buffer);
  if (input.location >= 0) {
    if (input.is_integer) {
      glVertexAttribIPointer(input.location, input.size, input.type, input.stride, input.pointer);
    } else {
      glVertexAttribPointer(input.location, input.size, input.type, input.normalized, input.stride, input.pointer);
    }
    if (features.since(33, 30)) glVertexAttribDivisor(input.location, input.divisor);
    return (input.enabled ? glEnableVertexAttribArray : glDisableVertexAttribArray)(input.location);
  }
  glClientActiveTexture(GL_TEXTURE0 + input.unit);
  if (input.array == GL_NORMAL_ARRAY) {
    glNormalPointer(input.type, input.stride, input.pointer);
  } else {
    const auto point = input.array == GL_VERTEX_ARRAY  ? glVertexPointer
                       : input.array == GL_COLOR_ARRAY ? glColorPointer
                                                       : glTexCoordPointer;
    point(input.size, input.type, input.stride, input.pointer);
  }
  (input.enabled ? glEnableClientState : glDisableClientState)(input.array);
}

}  // namespace retrace
