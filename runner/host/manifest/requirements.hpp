#pragma once

#include <string>

#include "base/text.hpp"

namespace retrace {

struct Node;

/// What a case needs of a driver. 44 is version 4.4, and 0 is no need of that API.
struct Requirements {
  int gl = 0;
  int gles = 0;
  Strings extensions;

  bool empty() const { return gl == 0 && gles == 0 && extensions.empty(); }
  /// Such as "OpenGL 4.4 and GL_ARB_bindless_texture".
  std::string text() const;
};

/// "4.4" for 44.
std::string version_text(int version);

/// A case's `requires`.
Requirements read_requirements(const Node& node);

}  // namespace retrace
