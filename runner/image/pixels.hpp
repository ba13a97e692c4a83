#pragma once

#include <cstdint>

#include "base/error.hpp"
#include "base/image.hpp"

namespace retrace {

/// An RGB image of a size that `file` declares. Throws an Error for one that is empty or past the limits.
Image image_within_limits(std::int64_t width, std::int64_t height, const fs::path& file);

Image without_alpha(const Image& image);

}  // namespace retrace
