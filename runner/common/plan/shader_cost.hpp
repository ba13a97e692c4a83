#pragma once

#include <cstdint>

#include "plan/glsl_source.hpp"

namespace retrace::plan {

/// An estimate for one run of the shader, as Flow::costs counts. It follows loops, calls and texture fetches, and takes
/// every branch.
std::uint64_t cost_of_shader(const Source& source);

}  // namespace retrace::plan
