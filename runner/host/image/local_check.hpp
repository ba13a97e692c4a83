#pragma once

#include <vector>

#include "image/picture_pair.hpp"

namespace retrace {

/// The patches of wrong pixels, in the coordinates of the crop and in no order. The check is tolerant unless
/// the mode is strict.
std::vector<cv::Rect> find_patches(const PicturePair& pair, const LocalCheck& settings);

}  // namespace retrace
