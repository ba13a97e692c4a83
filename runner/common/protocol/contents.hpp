#pragma once

#include <cstdint>

#include "base/json_fwd.hpp"

namespace retrace {

/// What a buffer, or one level of an image, holds after a call. It is read as the bytes of a tightly packed upload.
struct Contents {
  enum class Kind { buffer, texture, renderbuffer, window };

  CallNumber call = 0;
  Kind kind = Kind::buffer;
  std::uint64_t name = 0;    ///< In the trace.
  std::uint32_t target = 0;  ///< Of a texture; for a cube map, one face.
  int level = 0;
  int width = 0;
  int height = 1;
  int depth = 1;
  std::uint32_t internal_format = 0;
  std::uint32_t format = 0;
  std::uint32_t type = 0;
  std::uint64_t size = 0;  ///< In bytes.

  RETRACE_FIELDS(call, kind, name, target, level, width, height, depth, internal_format, format, type, size)
};

}  // namespace retrace
