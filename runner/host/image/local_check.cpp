// Each rule finds one kind of fault and flags the cells that hold it. Flagged cells that touch are one patch.
#include "image/local_check.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "image/evidence.hpp"

namespace retrace {
namespace {

/// Where detail is finer than a pixel, sound drivers leave up to a tenth of the pixels wrong. Crowded is well above.
constexpr int kCrowdedCell = 20;    // Of 64.
constexpr int kCrowdedAround = 10;  // Of 64, on average over 3x3 cells.
constexpr int kGatheredCell = 4;    // As in small text over a busy texture.

using Cells = std::vector<cv::Point>;

/// The sets of cells of `mask` that touch, also at a corner.
std::vector<Cells> touching_cells(const cv::Mat& mask) {
  if (cv::countNonZero(mask) == 0) return {};
  cv::Mat1i labels;
  std::vector<Cells> groups(cv::connectedComponents(mask, labels) - 1);
  for (cv::Point cell; cell.y < labels.rows; ++cell.y) {
    for (cell.x = 0; cell.x < labels.cols; ++cell.x) {
      if (labels(cell) > 0) groups[labels(cell) - 1].push_back(cell);
    }
  }
  return groups;
}

int total(const cv::Mat1b& counts, const Cells& cells) {
  int sum = 0;
  for (const cv::Point cell : cells) sum += counts(cell);
  return sum;
}

class PatchFinder {
 public:
  PatchFinder(const PicturePair& pair, const LocalCheck& settings)
      : settings_(settings), evidence_(pair, settings.tolerance), flagged_(evidence_.wrong.size(), 0) {}

  std::vector<cv::Rect> find() {
    flag_clusters();
    flag_tints();
    flag_chains();
    std::vector<cv::Rect> patches;
    for (const Cells& group : touching_cells(flagged_)) patches.push_back(bounds_of(group));
    if (const Cells strays = scattered_cells(); !strays.empty()) patches.push_back(bounds_of(strays));
    return patches;
  }

 private:
  enum Reason : std::uint8_t { kMarkedPixels = 1, kTint = 2 };
  static constexpr std::uint8_t kVisited = 128;  ///< Set among a pixel's marks.

  void flag(const Cells& cells, Reason reason) {
    for (const cv::Point cell : cells) flagged_(cell) |= reason;
  }

  /// Distinct or crowded pixels that lie close together, touching or not: small text, dotted and faint lines, noise.
  void flag_clusters() {
    cv::Mat1b around;
    cv::blur(evidence_.wrong, around, {3, 3});
    cv::Mat1b certain = evidence_.distinct.clone();
    evidence_.wrong.copyTo(certain, (evidence_.wrong >= kCrowdedCell) | (around >= kCrowdedAround));
    const cv::Mat1b speckle = evidence_.wrong - certain;
    const cv::Mat gathered = speckle >= kGatheredCell;
    // Thin speckle is the sign of aliasing or a noisy shader, in which lesser evidence turns up by chance.
    const bool is_noisy = cv::norm(speckle, cv::NORM_L1, ~gathered) >= 2.0 * settings_.min_patch;
    const cv::Mat suspect = certain | evidence_.faint;
    for (const Cells& group : touching_cells(is_noisy ? suspect : cv::Mat(suspect | gathered))) {
      const int sure = total(certain, group);
      const int faint = total(evidence_.faint, group);
      // Most of a changed letter passes for strokes that moved, so each sure pixel brings two changed ones with it.
      const int weight =
          is_noisy ? sure + faint / 4
                   : std::min(total(evidence_.changed, group), 3 * sure + total(speckle, group) / 2) + faint / 2;
      if (weight >= settings_.min_patch) flag(group, kMarkedPixels);
    }
  }

  /// Blocks of 3x3 cells whose colour all moved the same way, by more than a gradient that moved by a pixel would.
  void flag_tints() {
    const float usual_shift = std::max(static_cast<float>(settings_.tolerance) / 6, 0.5F);
    cv::Mat3f lowest, highest;
    cv::erode(evidence_.mean_shift, lowest, cv::Mat());
    cv::dilate(evidence_.mean_shift, highest, cv::Mat());
    cv::Mat1b centres(flagged_.size(), 0);
    for (cv::Point cell; cell.y < centres.rows; ++cell.y) {
      for (cell.x = 0; cell.x < centres.cols; ++cell.x) {
        // In the dark it falls with the tolerance, but stays above what rounding twice can do.
        const float least_shift = std::max(static_cast<float>(evidence_.tolerance(cell)) / 6, usual_shift * 0.6F);
        for (int channel = 0; channel < 3 && centres(cell) == 0; ++channel) {
          const float shift = std::max(lowest(cell)[channel], -highest(cell)[channel]);
          centres(cell) = shift >= least_shift && shift >= least_shift + steady_slope(cell, channel) ? 1 : 0;
        }
      }
    }
    cv::dilate(centres, centres, cv::Mat());
    for (const Cells& group : touching_cells(centres)) {
      if (std::ssize(group) >= settings_.min_patch) flag(group, kTint);
    }
  }

  /// By how much a pixel the golden keeps rising or falling across a cell and its neighbours.
  float steady_slope(cv::Point cell, int channel) const {
    const cv::Rect grid({}, flagged_.size());
    const auto mean = [&](cv::Point at) { return evidence_.golden_mean(at)[channel]; };
    float slope = 0;
    for (const cv::Point step : {cv::Point(1, 0), cv::Point(0, 1)}) {
      const bool has_previous = grid.contains(cell - step);
      const bool has_next = grid.contains(cell + step);
      const float before = has_previous ? mean(cell) - mean(cell - step) : 0;
      const float after = has_next ? mean(cell + step) - mean(cell) : before;
      if (before * after >= 0) slope += std::abs(has_previous ? std::min(std::abs(before), std::abs(after)) : after);
    }
    return slope / Evidence::kCellSide;
  }

  /// Wrong pixels that touch: a thin line over a busy texture, or along the edge of the frame.
  void flag_chains() {
    std::vector<std::uint8_t*> chain;
    for (cv::Point cell; cell.y < flagged_.rows; ++cell.y) {
      for (cell.x = 0; cell.x < flagged_.cols; ++cell.x) {
        if (evidence_.wrong(cell) == 0 || flagged_(cell) != 0) continue;
        for_each_pixel(cell, [&](cv::Point pixel) {
          if (!is_unvisited(evidence_.marks(pixel))) return;
          follow_chain(&evidence_.marks(pixel), chain);
          if (std::ssize(chain) < settings_.min_patch) return;
          for (const std::uint8_t* mark : chain) flagged_(cell_of(mark)) |= kMarkedPixels;
        });
      }
    }
  }

  static bool is_unvisited(std::uint8_t mark) { return (mark & (Evidence::kWrong | kVisited)) == Evidence::kWrong; }

  void follow_chain(std::uint8_t* first, std::vector<std::uint8_t*>& chain) const {
    const auto row = static_cast<std::ptrdiff_t>(evidence_.marks.step);
    *first |= kVisited;
    chain.assign(1, first);
    for (std::size_t done = 0; done < chain.size(); ++done) {
      std::uint8_t* const at = chain[done];
      for (std::uint8_t* next :
           {at - row - 1, at - row, at - row + 1, at - 1, at + 1, at + row - 1, at + row, at + row + 1}) {
        if (!is_unvisited(*next)) continue;
        *next |= kVisited;
        chain.push_back(next);
      }
    }
  }

  cv::Point cell_of(const std::uint8_t* mark) const {
    const auto offset = static_cast<int>(mark - evidence_.marks.data);
    const auto row = static_cast<int>(evidence_.marks.step);
    return {offset % row / Evidence::kCellSide, offset / row / Evidence::kCellSide};
  }

  /// Pixels in no patch, if there are more than chance explains. Between sound drivers, distinct pixels come with
  /// several times as many wrong ones, and wrong pixels with several times as many changed ones.
  Cells scattered_cells() const {
    const cv::Mat unflagged = flagged_ == 0;
    const auto stands_out = [&](const cv::Mat1b& worse, const cv::Mat1b& all, double chance) {
      const double count = cv::norm(worse, cv::NORM_L1, unflagged);
      return count >= 2.0 * settings_.min_patch + (cv::norm(all, cv::NORM_L1, unflagged) - count) * chance;
    };
    Cells cells;
    if (stands_out(evidence_.wrong, evidence_.changed, 0.5)) {
      cv::findNonZero(evidence_.wrong & unflagged, cells);
    } else if (stands_out(evidence_.distinct, evidence_.wrong, 0.25)) {
      cv::findNonZero(evidence_.distinct & unflagged, cells);
    }
    return cells;
  }

  /// Tight around the marked pixels; a tint has none, and fills its cells.
  cv::Rect bounds_of(const Cells& cells) const {
    const cv::Rect outer = cv::boundingRect(cells);
    const cv::Rect inner(outer.x + 1, outer.y + 1, outer.width - 2, outer.height - 2);
    cv::Rect bounds;
    for (const cv::Point cell : cells) {
      if (inner.contains(cell)) continue;
      if (flagged_(cell) == kTint && evidence_.changed(cell) == 0) {
        bounds |= evidence_.pixels_of({cell.x, cell.y, 1, 1});
        continue;
      }
      const int shown =
          Evidence::kWrong | Evidence::kDistinct | ((flagged_(cell) & kTint) != 0 ? Evidence::kChanged : 0);
      for_each_pixel(cell, [&](cv::Point pixel) {
        if ((evidence_.marks(pixel) & shown) != 0) bounds |= cv::Rect(pixel.x, pixel.y, 1, 1);
      });
    }
    return bounds;
  }

  template <class Visit>
  void for_each_pixel(cv::Point cell, const Visit& visit) const {
    const cv::Rect pixels = evidence_.pixels_of({cell.x, cell.y, 1, 1});
    for (int y = pixels.y; y < pixels.br().y; ++y) {
      for (int x = pixels.x; x < pixels.br().x; ++x) visit(cv::Point(x, y));
    }
  }

  const LocalCheck& settings_;
  Evidence evidence_;
  cv::Mat1b flagged_;  ///< Each cell's reasons.
};

/// Any pixel that is off by more than rounding counts. Only a few may be, and only apart: a changed digit may be
/// three pixels close together.
std::vector<cv::Rect> find_strictly(const PicturePair& pair) {
  constexpr int kRounding = 1;
  constexpr int kMostStrays = 15;
  constexpr int kMostTogether = 2;
  cv::Mat difference;
  cv::absdiff(pair.golden, pair.actual, difference);
  cv::Mat wrong;
  cv::inRange(difference, cv::Scalar::all(0), cv::Scalar::all(kRounding), wrong);
  wrong = ~wrong;
  const int count = cv::countNonZero(wrong);
  if (count <= kMostTogether) return {};

  cv::Mat near;
  cv::dilate(wrong, near, cv::Mat());
  std::vector<cv::Rect> patches;
  Cells strays;
  for (Cells& group : touching_cells(near)) {
    std::erase_if(group, [&](cv::Point pixel) { return wrong.at<std::uint8_t>(pixel) == 0; });
    if (std::ssize(group) > kMostTogether) {
      patches.push_back(cv::boundingRect(group));
    } else {
      strays.insert(strays.end(), group.begin(), group.end());
    }
  }
  if (std::ssize(strays) > kMostStrays) patches.push_back(cv::boundingRect(strays));
  return patches;
}

}  // namespace

std::vector<cv::Rect> find_patches(const PicturePair& pair, const LocalCheck& settings) {
  return settings.mode == LocalCheck::Mode::strict ? find_strictly(pair) : PatchFinder(pair, settings).find();
}

}  // namespace retrace
