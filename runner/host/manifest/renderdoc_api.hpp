#pragma once

#include <string>

#include "base/error.hpp"

namespace retrace {

/// The API that a RenderDoc capture was recorded from, as its header names it: "Vulkan", "OpenGL", "OpenGLES" and so
/// on. Empty for a file that is missing or is no such capture.
std::string renderdoc_api(const fs::path& file);

}  // namespace retrace
