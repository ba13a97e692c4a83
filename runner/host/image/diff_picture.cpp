#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <opencv2/imgproc.hpp>

#include "image/compare.hpp"
#include "image/ssim.hpp"

namespace retrace {
namespace {

/// The golden in dim grey, to find one's way by. What the gate does not look at is hatched.
cv::Vec3b backdrop(const std::uint8_t* golden, bool counts, cv::Point at) {
  const int grey = 12 + (2 * golden[0] + 5 * golden[1] + golden[2]) / 28;
  if (counts) return cv::Vec3b::all(grey);
  return cv::Vec3b::all(grey / 2 + ((at.x + at.y) % 8 == 0 ? 36 : 0));
}

/// A blue glaze up to the tolerance, in which a difference of 1 is still seen; then from red to yellow.
cv::Vec3b colour_of_difference(int difference, int tolerance, const cv::Vec3b& ground) {
  if (difference == 0) return ground;
  if (difference <= tolerance)
    return ground + cv::Vec3b(0, 15 + 90 * difference / tolerance, 70 + 160 * difference / tolerance);
  return cv::Vec3b(255, 40 + 200 * (difference - tolerance) / (255 - tolerance), 30);
}

int largest_difference(const std::uint8_t* one, const std::uint8_t* other) {
  return std::max({std::abs(one[0] - other[0]), std::abs(one[1] - other[1]), std::abs(one[2] - other[2])});
}

/// Frames a region from outside where there is room, so that none of its pixels is hidden.
void outline(cv::Mat& canvas, const Rect& region) {
  const int thickness = 1 + std::max(canvas.cols, canvas.rows) / 1000;
  for (int gap = 3; gap < 3 + thickness; ++gap) {
    const cv::Rect frame(region.x - gap, region.y - gap, region.width + 2 * gap, region.height + 2 * gap);
    cv::rectangle(canvas, frame, cv::Scalar(0, 255, 200));
  }
}

}  // namespace

Image diff_picture(const Image& golden, const Image& actual, const Gate& gate, const Comparison& comparison) {
  const PicturePair pair(golden, actual, gate);
  Image picture = Image::blank(golden.width, golden.height);
  cv::Mat canvas = as_mat(picture);
  for (cv::Point at; at.y < canvas.rows; ++at.y) {
    for (at.x = 0; at.x < canvas.cols; ++at.x) {
      const bool counts =
          pair.crop.contains(at) && (pair.counted.empty() || pair.counted.at<std::uint8_t>(at - pair.crop.tl()) != 0);
      const int difference = counts ? largest_difference(golden.at(at.x, at.y), actual.at(at.x, at.y)) : 0;
      canvas.at<cv::Vec3b>(at) =
          colour_of_difference(difference, gate.local_check.tolerance, backdrop(golden.at(at.x, at.y), counts, at));
    }
  }
  for (const Rect& region : comparison.regions) outline(canvas, region);
  return picture;
}

Image ssim_map(const Image& golden, const Image& actual) {
  // The square root spreads out the scores near 1, where thresholds lie.
  cv::Mat loss = cv::max(1 - ssim_of_each_pixel(PicturePair(golden, actual, {})), 0);
  cv::sqrt(loss, loss);
  cv::Mat levels;
  loss.convertTo(levels, CV_8U, 255);
  cv::Mat colours;
  cv::applyColorMap(levels, colours, cv::COLORMAP_INFERNO);
  Image picture = Image::blank(golden.width, golden.height);
  cv::cvtColor(colours, as_mat(picture), cv::COLOR_BGR2RGB);
  return picture;
}

}  // namespace retrace
