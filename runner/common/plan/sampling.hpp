#pragma once

#include <optional>
#include <vector>

#include "plan/glsl_source.hpp"
#include "plan/shader_facts.hpp"

namespace retrace::plan {

// A chain of blurs writes one level of a texture while it samples another. Only by knowing which can the analysis tell
// that the last frame's levels are dead.

class Tracker;
struct Program;

std::optional<std::vector<SamplerUse>> samplers_of(const Source& source);

/// Adds what a program with known samplers reads of the bound textures to the current step.
void read_samplers(Tracker& tracker, const Program& program);

}  // namespace retrace::plan
