#pragma once

#include <vector>

#include "image/picture_pair.hpp"

namespace retrace {

/// The patches of wrong pixels, in the coordinates of the crop and in no order.
std::vector<cv::Rect> find_patches(const PicturePair& pair, const LocalCheck& settings);

}  // namespace retrace
