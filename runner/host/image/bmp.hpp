#pragma once

#include "base/error.hpp"
#include "base/image.hpp"

namespace retrace {

/// An uncompressed 24-bit or 32-bit BMP, as GFXReconstruct writes its screenshots, as RGB.
/// Throws an Error that names the file and the cause.
Image read_bmp(const fs::path& path);

}  // namespace retrace
