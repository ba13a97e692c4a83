#pragma once

#include <cstdint>
#include <string>

#include "plan/objects.hpp"

namespace retrace::plan {

/// A format that can be rendered to, and the transfer that carries its texels without loss.
struct Format {
  const char* name;
  std::uint32_t internal;
  std::uint32_t format;
  std::uint32_t type;
  int bytes;  ///< Of one texel.
};

/// Null for any other.
const Format* format_of(const Shape& shape);
/// 4 where the format is not known.
int channels_of(const Shape& shape);

/// Such as "640x360 GL_RGBA16F", or for a buffer, whose height is 0, "4096 bytes".
std::string text_of(const Shape& shape);
/// Such as "texture 3".
std::string name_of(const Label& label);

}  // namespace retrace::plan
