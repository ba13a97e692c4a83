#pragma once

#include <vector>

#include "base/gate.hpp"
#include "base/image.hpp"

namespace retrace {

constexpr std::size_t kMaxRegions = 256;

struct Comparison {
  double ssim = 0;            ///< Never NaN.
  std::vector<Rect> regions;  ///< The local check's patches, largest first, in the coordinates of the whole frame.
  std::int64_t differing_pixels = 0;  ///< Inside the crop and outside the ignored rectangles.
  bool passed = false;                ///< The threshold is met and there is no region.
};

/// Throws an Error if the sizes differ, or the crop lies outside the pictures or leaves nothing to compare.
Comparison compare(const Image& golden, const Image& actual, const Gate& gate);

/// The check that compare() applies with these settings: "strict", "tolerant" or "off".
const char* name_of(const LocalCheck& check);

/// A picture of the whole frame that shows where the two differ.
Image diff_picture(const Image& golden, const Image& actual, const Gate& gate, const Comparison& comparison);

/// The windowed SSIM of each pixel of the whole frame, in false colour.
Image ssim_map(const Image& golden, const Image& actual);

/// Whether the crop holds one colour only.
bool is_flat(const Image& image, const Rect& crop = {});

}  // namespace retrace
