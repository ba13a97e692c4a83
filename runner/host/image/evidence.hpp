#pragma once

#include <cstdint>

#include "image/picture_pair.hpp"

namespace retrace {

/// What the local check holds against each pixel of the crop, and the totals for each square cell of pixels.
///
/// A pixel's excess is how far it lies outside the range of the other picture's 3x3 neighbourhood, in either direction.
/// An edge that moves by a pixel has none. The tolerance is that of the pixel's cell.
struct Evidence {
  static constexpr int kCellSide = 8;

  enum Mark : std::uint8_t {
    kChanged = 1,   ///< It differs by more than the tolerance.
    kWrong = 2,     ///< Its excess is more than the tolerance.
    kDistinct = 4,  ///< Its excess is more than half of the tolerance, and three times the contrast around it.
  };

  Evidence(const PicturePair& pair, int full_tolerance);

  /// The pixels of the crop that a rectangle of cells covers.
  cv::Rect pixels_of(const cv::Rect& cells) const;

  cv::Mat1b marks;  ///< A view, with one unmarked pixel of room on each side.

  // One element for each cell.
  cv::Mat1b tolerance;  ///< Lower in a dark scene, since faults are fainter there too.
  cv::Mat1b changed;
  cv::Mat1b wrong;
  cv::Mat1b distinct;     ///< Distinct and wrong.
  cv::Mat1b faint;        ///< Distinct, but not wrong.
  cv::Mat3f golden_mean;  ///< Left at 0 in rows of cells that are equal in both pictures.
  cv::Mat3f mean_shift;   ///< From the golden to the actual picture.
};

}  // namespace retrace
