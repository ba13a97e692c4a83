#pragma once

#include <epoxy/gl.h>

#include <optional>
#include <string>

namespace retrace {

/// The log of a real shader that did not compile, or of a real program that did not link; nothing if all went well.
std::optional<std::string> compile_failure(GLuint shader);
std::optional<std::string> link_failure(GLuint program);

}  // namespace retrace
