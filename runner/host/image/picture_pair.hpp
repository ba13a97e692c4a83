#pragma once

// Private to this layer, which keeps OpenCV out of the other layers.
#include <opencv2/core.hpp>

#include "base/gate.hpp"
#include "base/image.hpp"

namespace retrace {

/// Shares the pixels of `image`, which must outlive the result.
cv::Mat as_mat(const Image& image);

/// The crop with its sizes of 0 filled in. Throws an Error if it does not lie inside the picture.
cv::Rect resolve_crop(const Rect& crop, cv::Size picture);

/// Two RGB pictures of one size, and the part of them that a gate looks at. The images must outlive it.
struct PicturePair {
  /// Throws an Error if the sizes differ, or the gate leaves nothing to compare.
  PicturePair(const Image& golden_image, const Image& actual_image, const Gate& gate);

  cv::Mat golden_frame;
  cv::Mat actual_frame;
  cv::Rect crop;
  cv::Mat golden;   ///< The crop of the frame.
  cv::Mat actual;   ///< Likewise, with the golden's pixels in the ignored rectangles.
  cv::Mat counted;  ///< A mask of the crop, 0 in the ignored rectangles. Empty if there are none.

  bool equal_in(const cv::Rect& part) const;
  int counted_in(const cv::Rect& part) const;
  std::int64_t differing_pixels() const;
};

}  // namespace retrace
