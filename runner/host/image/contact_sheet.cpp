#include "image/contact_sheet.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <cmath>

#include "image/picture_pair.hpp"
#include "image/pixels.hpp"

namespace retrace {

Image thumbnail(const Image& picture, int side) {
  const double scale = std::min(1.0, static_cast<double>(side) / std::max(picture.width, picture.height));
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  Image small = Image::blank(scaled(picture.width), scaled(picture.height));
  const Image whole = without_alpha(picture);
  cv::Mat into = as_mat(small);
  cv::resize(as_mat(whole), into, into.size(), 0, 0, cv::INTER_AREA);
  return small;
}

Image contact_sheet(const std::vector<Captioned>& pictures) {
  constexpr int kGap = 8;
  constexpr int kCaptionHeight = 20;
  constexpr int kMostColumns = 6;
  constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
  constexpr double kFontScale = 0.45;
  cv::Size cell;
  for (const auto& [picture, caption] : pictures) {
    cell.width = std::max({cell.width, picture.width, cv::getTextSize(caption, kFont, kFontScale, 1, nullptr).width});
    cell.height = std::max(cell.height, picture.height + kCaptionHeight);
  }
  cell += cv::Size(kGap, kGap);
  const int count = static_cast<int>(pictures.size());
  const int columns = std::clamp(count, 1, kMostColumns);
  Image sheet = Image::blank(kGap + columns * cell.width, kGap + (count + columns - 1) / columns * cell.height);
  cv::Mat canvas = as_mat(sheet);
  canvas.setTo(cv::Scalar::all(56));
  for (int i = 0; i < count; ++i) {
    const auto& [picture, caption] = pictures[i];
    const cv::Rect place(kGap + i % columns * cell.width, kGap + i / columns * cell.height, picture.width,
                         picture.height);
    as_mat(picture).copyTo(canvas(place));
    cv::putText(canvas, caption, {place.x, place.br().y + kCaptionHeight - 5}, kFont, kFontScale, cv::Scalar::all(255),
                1, cv::LINE_AA);
  }
  return sheet;
}

}  // namespace retrace
