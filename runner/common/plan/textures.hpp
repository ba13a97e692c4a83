#pragma once

#include "plan/access.hpp"

namespace retrace::plan {

// What the rules of textures and those of their texels share.

constexpr std::int64_t kMostLevels = 20;

bool is_proxy(std::int64_t target);
/// By its name where the function has that parameter, and otherwise by its target.
Ref<Texture> texture_of(Tracker& tracker, const GlCall& call);
Extent extent_in(const GlCall& call);
Extent halved(const Extent& extent, std::uint32_t target);
/// `shape` is that of level `first`.
void shape_levels(Texture& texture, std::int64_t first, std::int64_t last, Shape shape);

}  // namespace retrace::plan
