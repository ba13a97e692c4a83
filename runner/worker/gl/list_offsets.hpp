#pragma once

#include <epoxy/gl.h>

namespace retrace {

/// One element of the names of glCallLists, which counts from the list base.
GLuint list_offset_at(const char* bytes, GLenum type);

}  // namespace retrace
