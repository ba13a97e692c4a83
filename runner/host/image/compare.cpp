#include "image/compare.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "image/local_check.hpp"
#include "image/ssim.hpp"

namespace retrace {
namespace {

/// Largest first. Past the limit, one last region holds all the smaller ones.
std::vector<Rect> as_regions(std::vector<cv::Rect> patches, cv::Point origin) {
  std::ranges::sort(patches, {},
                    [](const cv::Rect& patch) { return std::tuple(-patch.area(), patch.y, patch.x, patch.width); });
  for (; patches.size() > kMaxRegions; patches.pop_back()) patches[kMaxRegions - 1] |= patches.back();
  std::vector<Rect> regions;
  regions.reserve(patches.size());
  for (const cv::Rect& patch : patches) {
    regions.push_back({origin.x + patch.x, origin.y + patch.y, patch.width, patch.height});
  }
  return regions;
}

}  // namespace

Comparison compare(const Image& golden, const Image& actual, const Gate& gate) {
  const PicturePair pair(golden, actual, gate);
  Comparison comparison{.ssim = 1, .differing_pixels = pair.differing_pixels()};
  if (comparison.differing_pixels > 0) {
    comparison.ssim = gate.metric == Metric::windowed ? windowed_ssim(pair) : global_ssim(pair);
    // Rounding must not let a picture that differs meet a threshold of 1.
    comparison.ssim = std::min(comparison.ssim, std::nextafter(1.0, 0.0));
    if (gate.local_check.enabled) comparison.regions = as_regions(find_patches(pair, gate.local_check), pair.crop.tl());
  }
  comparison.passed = comparison.ssim >= gate.threshold && comparison.regions.empty();
  return comparison;
}

const char* name_of(const LocalCheck& check) {
  if (!check.enabled) return "off";
  return check.mode == LocalCheck::Mode::strict ? "strict" : "tolerant";
}

bool is_flat(const Image& image, const Rect& crop) {
  const cv::Rect part = resolve_crop(crop, {image.width, image.height});
  const std::uint8_t* first = image.at(part.x, part.y);
  for (int y = part.y; y < part.br().y; ++y) {
    for (int x = part.x; x < part.br().x; ++x) {
      if (!std::equal(first, first + 3, image.at(x, y))) return false;
    }
  }
  return true;
}

}  // namespace retrace
