#include "image/evidence.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <iterator>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "base/parallel.hpp"
#include "image/simd.hpp"

namespace retrace {
namespace {

using Byte = std::uint8_t;
using Bytes = std::vector<Byte>;
constexpr int kSide = Evidence::kCellSide;

// By value, unlike std::min and std::max, whose references keep the compiler from vectorising.
Byte lesser(Byte one, Byte other) { return one < other ? one : other; }
Byte greater(Byte one, Byte other) { return one > other ? one : other; }
Byte above(Byte value, Byte limit) { return greater(value, limit) - limit; }

/// The lowest and highest of each sample of a row and those above and below it. The row's end pixels are doubled.
struct ColumnRanges {
  explicit ColumnRanges(int width) : low((width + 2) * 3), high(low.size()) {}

  void take(const cv::Mat& frame, int y) {
    const int size = frame.cols * 3;
    const Byte* upper = frame.ptr(std::max(y - 1, 0));
    const Byte* middle = frame.ptr(y);
    const Byte* lower = frame.ptr(std::min(y + 1, frame.rows - 1));
    Byte* lows = &low[3];
    Byte* highs = &high[3];
    for (int i = 0; i < size; ++i) {
      lows[i] = lesser(lesser(upper[i], middle[i]), lower[i]);
      highs[i] = greater(greater(upper[i], middle[i]), lower[i]);
    }
    for (Byte* row : {lows, highs}) {
      std::copy_n(row, 3, row - 3);
      std::copy_n(row + size - 3, 3, row + size);
    }
  }

  Bytes low;
  Bytes high;
};

/// Marks the pixels of a row. It looks at neighbours outside the crop too, since an edge may move across its border.
class RowMarker {
 public:
  RowMarker(const PicturePair& pair, const Byte* cell_tolerances)
      : pair_(pair),
        tolerances_(pair.crop.width),
        golden_(pair.golden_frame.cols),
        actual_(pair.golden_frame.cols),
        excess_(pair.crop.width * 3),
        contrast_(excess_.size()),
        difference_(excess_.size()) {
    for (int x = 0; x < pair.crop.width; ++x) tolerances_[x] = cell_tolerances[x / kSide];
  }

  void mark(int y, Byte* marks) {
    const int frame_y = pair_.crop.y + y;
    golden_.take(pair_.golden_frame, frame_y);
    actual_.take(pair_.actual_frame, frame_y);
    measure_samples(frame_y, excess_.data(), contrast_.data(), difference_.data());
    mark_pixels(marks);
    spare_outermost_pixels(frame_y, marks);
    if (pair_.counted.empty()) return;
    const Byte* counted = pair_.counted.ptr(y);
    for (int x = 0, width = pair_.crop.width; x < width; ++x) marks[x] &= counted[x];
  }

 private:
  void measure_samples(int frame_y, Byte* __restrict excess, Byte* __restrict contrast,
                       Byte* __restrict difference) const {
    const int first = pair_.crop.x * 3;
    const Byte* golden = pair_.golden_frame.ptr(frame_y) + first;
    const Byte* actual = pair_.actual_frame.ptr(frame_y) + first;
    const std::array ranges = {&golden_.low[first], &golden_.high[first], &actual_.low[first], &actual_.high[first]};
    for (int i = 0, size = pair_.crop.width * 3; i < size; ++i) {
      const auto lowest = [i](const Byte* row) { return lesser(lesser(row[i], row[i + 3]), row[i + 6]); };
      const auto highest = [i](const Byte* row) { return greater(greater(row[i], row[i + 3]), row[i + 6]); };
      const Byte golden_low = lowest(ranges[0]);
      const Byte golden_high = highest(ranges[1]);
      const Byte actual_low = lowest(ranges[2]);
      const Byte actual_high = highest(ranges[3]);
      excess[i] = greater(above(golden_low, actual[i]) | above(actual[i], golden_high),
                          above(actual_low, golden[i]) | above(golden[i], actual_high));
      contrast[i] = lesser(golden_high - golden_low, actual_high - actual_low);
      difference[i] = above(golden[i], actual[i]) | above(actual[i], golden[i]);
    }
  }

  /// A pixel is as bad as its worst channel.
  void mark_pixels(Byte* __restrict marks) const {
    const Byte* tolerances = tolerances_.data();
    const std::array samples = {excess_.data(), contrast_.data(), difference_.data()};
    for (int x = 0, width = pair_.crop.width; x < width; ++x) {
      const auto worst = [x](const Byte* row) { return greater(greater(row[3 * x], row[3 * x + 1]), row[3 * x + 2]); };
      const Byte tolerance = tolerances[x];
      const Byte excess = worst(samples[0]);
      const Byte contrast = worst(samples[1]);
      const Byte distinct_excess = above(above(excess, contrast), contrast) > contrast ? excess : 0;
      marks[x] = (worst(samples[2]) > tolerance ? Evidence::kChanged : 0) |
                 (excess > tolerance ? Evidence::kWrong : 0) |
                 (distinct_excess > tolerance / 2 ? Evidence::kDistinct : 0);
    }
  }

  /// What is missing from the frame's outermost pixels may just have moved out of it, so they can only be wrong.
  void spare_outermost_pixels(int frame_y, Byte* marks) const {
    const int width = pair_.crop.width;
    const auto spare = [](Byte& mark) { mark &= ~Evidence::kDistinct; };
    if (frame_y == 0 || frame_y == pair_.golden_frame.rows - 1) std::for_each_n(marks, width, spare);
    if (pair_.crop.x == 0) spare(marks[0]);
    if (pair_.crop.br().x == pair_.golden_frame.cols) spare(marks[width - 1]);
  }

  const PicturePair& pair_;
  Bytes tolerances_;
  ColumnRanges golden_;
  ColumnRanges actual_;
  Bytes excess_;
  Bytes contrast_;  ///< Within the 3x3 neighbourhood, in the picture that is calmer there.
  Bytes difference_;
};

bool differs_by_more(const cv::Mat& golden, const cv::Mat& actual, int limit) {
  for (int y = 0; y < golden.rows; ++y) {
    const Byte* one = golden.ptr(y);
    const Byte* other = actual.ptr(y);
    Byte largest = 0;
    for (int i = 0, size = golden.cols * 3; i < size; ++i) {
      largest = greater(largest, above(one[i], other[i]) | above(other[i], one[i]));
    }
    if (largest > limit) return true;
  }
  return false;
}

/// Adds up term(sample) in each column of samples. Zeros fill the last cell.
template <class Sum, class Term>
std::vector<Sum> column_sums(const cv::Mat& band, const Term& term) {
  std::vector<Sum> columns(cv::alignSize(band.cols, kSide) * band.channels());
  Sum* sums = columns.data();
  for (int y = 0; y < band.rows; ++y) {
    const Byte* row = band.ptr(y);
    for (int i = 0, size = band.cols * band.channels(); i < size; ++i) sums[i] += term(row[i]);
  }
  return columns;
}

/// Counts the pixels of each cell that have, of the marks in `mask`, exactly those in `wanted`.
void count_marks(const cv::Mat& band, Byte mask, Byte wanted, Byte* cells) {
  const Bytes columns = column_sums<Byte>(band, [=](Byte mark) -> Byte { return (mark & mask) == wanted ? 1 : 0; });
  for (std::size_t x = 0; x < columns.size(); x += kSide) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &columns[x], kSide);
    *cells++ = (eight * 0x0101010101010101) >> 56;  // The sum of its bytes.
  }
}

void average_cells(const cv::Mat& band, cv::Vec3f* cells) {
  const auto columns = column_sums<std::uint16_t>(band, [](Byte sample) { return sample; });
  for (int x = 0; x < band.cols; x += kSide) {
    std::array<int, 3> sums{};
    for (int i = x * 3; i < (x + kSide) * 3; i += 3) {
      for (int channel = 0; channel < 3; ++channel) sums[channel] += columns[i + channel];
    }
    *cells++ = cv::Vec3f(sums[0], sums[1], sums[2]) / static_cast<float>(std::min(kSide, band.cols - x) * band.rows);
  }
}

/// A scene is as bright as the brightest tenth of its cells that are not black, so a small display does not count.
/// The tolerance is full from mid-grey up, and falls to a sixth at a sixth of white: by default that still leaves room
/// for rounding. A cell within three of a brighter one goes by that one.
cv::Mat1b cell_tolerances(const PicturePair& pair, cv::Size cells, int full_tolerance) {
  constexpr double kMidGrey = 128;
  constexpr double kDark = 255.0 / 6;
  cv::Mat1b brightest(cells, 0);
  parallel_for(cells.height, core_count(), [&](std::size_t index) {
    const int row = static_cast<int>(index);
    Bytes columns(static_cast<std::size_t>(cells.width) * kSide * 3);
    Byte* highs = columns.data();
    for (int y = row * kSide; y < std::min((row + 1) * kSide, pair.crop.height); ++y) {
      const Byte* golden = pair.golden.ptr(y);
      const Byte* actual = pair.actual.ptr(y);
      for (int i = 0, size = pair.crop.width * 3; i < size; ++i)
        highs[i] = greater(highs[i], greater(golden[i], actual[i]));
    }
    for (int x = 0; x < cells.width; ++x)
      brightest(row, x) = std::ranges::max(std::span(&highs[x * kSide * 3], kSide * 3));
  });
  Bytes lit;
  std::copy_if(brightest.begin(), brightest.end(), std::back_inserter(lit), [](Byte level) { return level > 0; });
  const auto tenth = lit.begin() + std::ssize(lit) * 9 / 10;
  std::ranges::nth_element(lit, tenth);
  const double scene = std::max<double>(lit.empty() ? 0 : *tenth, kDark);
  cv::dilate(brightest, brightest, cv::Mat::ones(7, 7, CV_8U));
  const cv::Mat level = cv::min(cv::max(brightest, scene), kMidGrey);
  const double slope = full_tolerance * 5.0 / 6 / (kMidGrey - kDark);
  return level * slope + (full_tolerance - kMidGrey * slope);
}

}  // namespace

Evidence::Evidence(const PicturePair& pair, int full_tolerance) {
  const cv::Size size = pair.crop.size();
  const cv::Size cells(cv::divUp(size.width, kSide), cv::divUp(size.height, kSide));
  marks = cv::Mat1b(size + cv::Size(2, 2), 0)(cv::Rect({1, 1}, size));
  for (cv::Mat1b* counts : {&changed, &wrong, &distinct, &faint}) *counts = cv::Mat1b::zeros(cells);
  for (cv::Mat3f* means : {&golden_mean, &mean_shift}) *means = cv::Mat3f::zeros(cells);
  tolerance = cell_tolerances(pair, cells, full_tolerance);

  parallel_for(cells.height, core_count(), [&](std::size_t index) {
    const int row = static_cast<int>(index);
    const cv::Rect band = pixels_of({0, row, cells.width, 1});
    if (pair.equal_in(band)) return;
    const cv::Mat band_marks = marks(band);
    const cv::Mat band_golden = pair.golden(band);
    const cv::Mat band_actual = pair.actual(band);
    vectorised([&] {
      average_cells(band_golden, golden_mean[row]);
      average_cells(band_actual, mean_shift[row]);
      if (!differs_by_more(band_golden, band_actual, std::ranges::min(std::span(tolerance[row], cells.width)) / 2))
        return;
      RowMarker marker(pair, tolerance[row]);
      for (int y = band.y; y < band.br().y; ++y) marker.mark(y, marks[y]);
      count_marks(band_marks, kChanged, kChanged, changed[row]);
      count_marks(band_marks, kWrong, kWrong, wrong[row]);
      count_marks(band_marks, kDistinct | kWrong, kDistinct | kWrong, distinct[row]);
      count_marks(band_marks, kDistinct | kWrong, kDistinct, faint[row]);
    });
    for (int x = 0; x < cells.width; ++x) mean_shift(row, x) -= golden_mean(row, x);
  });
}

cv::Rect Evidence::pixels_of(const cv::Rect& cells) const {
  return cv::Rect(cells.tl() * kSide, cells.br() * kSide) & cv::Rect({}, marks.size());
}

}  // namespace retrace
