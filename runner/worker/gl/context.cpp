#include "gl/context.hpp"

namespace retrace {

std::uint64_t Context::real_name(ObjectClass object_class, std::uint64_t traced) {
  if (object_class == ObjectClass::none) return traced;
  NameMap& map = names(object_class);
  if (object_class == ObjectClass::sync && !map.knows(traced)) return 0;  // Never pass a foreign pointer on.
  if (object_class == ObjectClass::framebuffer && !map.knows(traced)) {
    NameMap& shared = group->names[static_cast<std::size_t>(object_class)];
    if (shared.knows(traced)) return shared.real(traced);
  }
  return map.real(traced);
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
