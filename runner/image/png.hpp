#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/image.hpp"

namespace retrace {

/// Any PNG as 8-bit RGB. Throws an Error that names the file and the cause.
Image read_png(const fs::path& path);

/// `small` is for files that go into git, `fast` for everything else. The same image always gives the same bytes.
enum class PngEffort { fast, small };

std::string encode_png(const Image& image, PngEffort effort = PngEffort::fast);

/// Writes atomically; with PngEffort::small, durably too.
void write_png(const fs::path& path, const Image& image, PngEffort effort = PngEffort::fast);

}  // namespace retrace
