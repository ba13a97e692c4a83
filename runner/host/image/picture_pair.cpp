#include "image/picture_pair.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "base/parallel.hpp"
#include "image/simd.hpp"

namespace retrace {
namespace {

cv::Mat rgb_mat(const Image& image) {
  if (image.channels == 3) return as_mat(image);
  cv::Mat rgb;
  cv::cvtColor(as_mat(image), rgb, cv::COLOR_RGBA2RGB);
  return rgb;
}

/// An ignored rectangle may reach past the picture. As in a crop, a size of 0 means "to the edge".
cv::Rect clipped(const Rect& rect, cv::Size picture) {
  const auto end = [](std::int64_t start, int size, int edge) {
    return size == 0 ? edge : static_cast<int>(std::clamp<std::int64_t>(start + size, 0, edge));
  };
  return {cv::Point(std::clamp(rect.x, 0, picture.width), std::clamp(rect.y, 0, picture.height)),
          cv::Point(end(rect.x, rect.width, picture.width), end(rect.y, rect.height, picture.height))};
}

int differing_in_row(const std::uint8_t* one, const std::uint8_t* other, int width) {
  int count = 0;
  for (int i = 0; i < width * 3; i += 3) {
    count +=
        static_cast<std::uint8_t>((one[i] ^ other[i]) | (one[i + 1] ^ other[i + 1]) | (one[i + 2] ^ other[i + 2])) != 0;
  }
  return count;
}

}  // namespace

cv::Mat as_mat(const Image& image) {
  return {image.height, image.width, CV_8UC(image.channels), const_cast<std::uint8_t*>(image.pixels.data())};
}

cv::Rect resolve_crop(const Rect& crop, cv::Size picture) {
  const auto fits = [](int start, int size, int edge) {
    return start >= 0 && start < edge && size >= 0 && size <= edge - start;
  };
  if (!fits(crop.x, crop.width, picture.width) || !fits(crop.y, crop.height, picture.height)) {
    fail("the crop {},{},{},{} reaches outside the {}x{} picture", crop.x, crop.y, crop.width, crop.height,
         picture.width, picture.height);
  }
  return clipped(crop, picture);
}

PicturePair::PicturePair(const Image& golden_image, const Image& actual_image, const Gate& gate) {
  if (golden_image.width != actual_image.width || golden_image.height != actual_image.height) {
    fail("the sizes differ: the golden is {}x{} and the actual picture is {}x{}", golden_image.width,
         golden_image.height, actual_image.width, actual_image.height);
  }
  const cv::Size size(golden_image.width, golden_image.height);
  crop = resolve_crop(gate.crop, size);
  golden_frame = rgb_mat(golden_image);
  actual_frame = rgb_mat(actual_image);
  golden = golden_frame(crop);
  actual = actual_frame(crop);
  if (gate.ignore.empty()) return;

  actual = actual.clone();
  counted = cv::Mat(crop.size(), CV_8U, cv::Scalar(255));
  for (const Rect& rect : gate.ignore) {
    const cv::Rect part = (clipped(rect, size) & crop) - crop.tl();
    if (part.empty()) continue;
    golden(part).copyTo(actual(part));
    counted(part) = 0;
  }
  if (cv::countNonZero(counted) == 0) fail("the ignored rectangles leave nothing to compare");
}

bool PicturePair::equal_in(const cv::Rect& part) const {
  for (int y = part.y; y < part.br().y; ++y) {
    if (std::memcmp(golden.ptr(y, part.x), actual.ptr(y, part.x), part.width * 3) != 0) return false;
  }
  return true;
}

int PicturePair::counted_in(const cv::Rect& part) const {
  return counted.empty() ? part.area() : cv::countNonZero(counted(part));
}

std::int64_t PicturePair::differing_pixels() const {
  constexpr int kBandPixels = 1 << 19;  // Fewer are not worth a thread.
  const int band_rows = cv::divUp(kBandPixels, crop.width);
  std::atomic<std::int64_t> count = 0;
  parallel_for(cv::divUp(crop.height, band_rows), core_count(), [&](std::size_t band) {
    const int top = static_cast<int>(band) * band_rows;
    for (int y = top; y < std::min(top + band_rows, crop.height); ++y) {
      if (equal_in({0, y, crop.width, 1})) continue;
      count += vectorised([&] { return differing_in_row(golden.ptr(y), actual.ptr(y), crop.width); });
    }
  });
  return count;
}

}  // namespace retrace
