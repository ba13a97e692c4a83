#include "gl/context.hpp"

namespace retrace {

std::uint64_t Context::real_name(ObjectClass object_class, std::uint64_t traced) {
  if (object_class == ObjectClass::none) return traced;
  NameMap& map = names(group->settle(object_class, traced));
  if (object_class == ObjectClass::sync && !map.knows(traced)) return 0;  // Never pass a foreign pointer on.
  if (object_class == ObjectClass::framebuffer && !map.knows(traced)) {
    NameMap& shared = group->names[static_cast<std::size_t>(object_class)];
    if (shared.knows(traced)) return shared.real(traced);
  }
  // An application that takes a program for a shader gets the same error as in the recording.
  if ((object_class == ObjectClass::program || object_class == ObjectClass::shader) && !map.knows(traced)) {
    return names(group->settle(ObjectClass::program_or_shader, traced)).real(traced);
  }
  return map.real(traced);
}

GLint Context::limit(GLenum name) {
  if (!limits.contains(name) && !in_begin_end) limits[name] = get_integer(name);
  return limits.contains(name) ? limits[name] : 0;
}

GLuint Context::uniform_program() const {
  if (listed_program) return *listed_program;
  GLint program = get_integer(GL_CURRENT_PROGRAM);
  if (program == 0 && features.pipelines) {
    const GLint pipeline = get_integer(GL_PROGRAM_PIPELINE_BINDING);
    if (pipeline != 0) glGetProgramPipelineiv(pipeline, GL_ACTIVE_PROGRAM, &program);
  }
  return program;
}

}  // namespace retrace
