#pragma once

#include <cstdint>

#include "base/error.hpp"
#include "base/image.hpp"

namespace retrace {

/// Throws an Error if the size that `file` declares is empty or past the limits.
void require_picture_size(std::int64_t width, std::int64_t height, const fs::path& file);

Image without_alpha(const Image& image);

}  // namespace retrace
