#include "image/local_check.hpp"

#include <opencv2/imgproc.hpp>

namespace retrace {
namespace {

cv::Mat distance_from_neighbours(const cv::Mat& picture, const cv::Mat& other) {
  cv::Mat low, high;
  cv::erode(other, low, cv::Mat());
  cv::dilate(other, high, cv::Mat());
  return cv::max(cv::Mat(low - picture), cv::Mat(picture - high));
}

}  // namespace

std::vector<cv::Rect> find_patches(const PicturePair& pair, const LocalCheck& settings) {
  const cv::Mat distance =
      cv::max(distance_from_neighbours(pair.golden, pair.actual), distance_from_neighbours(pair.actual, pair.golden));
  cv::Mat right, labels, stats, centres;
  cv::inRange(distance, cv::Scalar::all(0), cv::Scalar::all(settings.tolerance), right);
  const int count = cv::connectedComponentsWithStats(~right, labels, stats, centres);
  std::vector<cv::Rect> patches;
  for (int label = 1; label < count; ++label) {
    const int* row = stats.ptr<int>(label);
    if (row[cv::CC_STAT_AREA] >= settings.min_patch) patches.emplace_back(row[0], row[1], row[2], row[3]);
  }
  return patches;
}

}  // namespace retrace
