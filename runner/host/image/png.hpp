#pragma once

#include <map>
#include <string>

#include "base/error.hpp"
#include "base/image.hpp"

namespace retrace {

/// Any PNG as 8-bit RGB. Throws an Error that names the file and the cause.
Image read_png(const fs::path& path);

/// The same, but RGBA where the file is.
Image read_png_with_alpha(const fs::path& path);

/// The samples of a PNG as it stores them.
struct PngSamples {
  int width = 0;
  int height = 0;
  int channels = 0;
  int bit_depth = 0;
  bool has_palette = false;
  std::string rows;  ///< Each starts at a whole byte. High bits and bytes come first.
};

PngSamples read_png_samples(const fs::path& path);

/// Text in a PNG, by keyword. A keyword has 1 to 79 printable ASCII characters; the text is UTF-8, and none if empty.
using PngNotes = std::map<std::string, std::string>;

/// The notes that stand before the pixels, where write_png() puts them.
PngNotes read_png_notes(const fs::path& path);

/// `small` is for files that go into git, `fast` for everything else. The same image always gives the same bytes.
enum class PngEffort { fast, small };

std::string encode_png(const Image& image, PngEffort effort = PngEffort::fast, const PngNotes& notes = {});

/// Writes atomically; with PngEffort::small, durably too.
void write_png(const fs::path& path, const Image& image, PngEffort effort = PngEffort::fast,
               const PngNotes& notes = {});

}  // namespace retrace
