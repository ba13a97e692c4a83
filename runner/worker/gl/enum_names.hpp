#pragma once

#include <epoxy/gl.h>

#include <string>

namespace retrace {

/// The name of a format, a type, a target, or a value of sampler or pipeline state; in hexadecimal for any other.
/// 0 and 1 are GL_ZERO and GL_ONE.
std::string enum_name(GLenum value);

}  // namespace retrace
