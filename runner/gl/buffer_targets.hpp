#pragma once

#include <epoxy/gl.h>

namespace retrace {

/// The real buffer that is bound to a target in the current context; 0 for a target that GL does not have.
GLuint buffer_bound_to(GLenum target);

}  // namespace retrace
