#include "image/ssim.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "base/parallel.hpp"
#include "image/simd.hpp"
#include "image/ssim_kernel.hpp"

namespace retrace {
namespace {

using namespace ssim_kernel;

/// The pixels that the windows around the pixels of `tile` cover.
cv::Rect footprint(const cv::Rect& tile) {
  return {tile.x - kRadius, tile.y - kRadius, tile.width + 2 * kRadius, tile.height + 2 * kRadius};
}

/// The rows of a tile lie too far apart for the processor to foresee. GCC drops a call that only prefetches.
[[gnu::always_inline]] inline void prefetch_row(const PicturePair& pair, const cv::Rect& part, int y) {
  for (int step = 0; step <= 2; ++step) {
    const int x = part.x + (part.width - 1) * step / 2;
    __builtin_prefetch(pair.golden.ptr(y, x));
    __builtin_prefetch(pair.actual.ptr(y, x));
  }
}

/// Calls take(y, scores) for each row of `tile`, with the SSIM of each of its samples.
template <class Take>
void score_tile(const PicturePair& pair, const cv::Rect& tile, const Take& take) {
  const cv::Rect inputs = footprint(tile);
  TileScorer scorer;
  in_widest_lanes([&]<class Lanes>(const Lanes& /*kind*/) {
    for (int top = inputs.y; top < inputs.br().y; top += kBlockRows) {
      const int rows = std::min(kBlockRows, inputs.br().y - top);
      for (int row = 0; row < rows; ++row) {
        const int y = top + row;
        scorer.load_row(row, pair.golden.ptr(y, inputs.x), pair.actual.ptr(y, inputs.x), inputs.width * 3);
        prefetch_row(pair, inputs, std::min(y + 2 * kBlockRows, inputs.br().y - 1));
      }
      const TileScorer::Scores scores = scorer.score_block<Lanes>();
      for (int row = 0; row < rows; ++row) {
        if (const int y = top + row - kRadius; y >= tile.y) take(y, scores[row].data());
      }
    }
  });
}

/// The centres of the windows that lie inside the crop.
cv::Rect window_centres(const PicturePair& pair) {
  if (pair.crop.width < kWindow || pair.crop.height < kWindow) return {};
  return {kRadius, kRadius, pair.crop.width - 2 * kRadius, pair.crop.height - 2 * kRadius};
}

/// Every window of the tiles that are left out scores 1.
std::vector<cv::Rect> differing_tiles(const PicturePair& pair, const cv::Rect& centres) {
  std::vector<cv::Rect> tiles;
  for (int y = centres.y; y < centres.br().y; y += kTileHeight) {
    for (int x = centres.x; x < centres.br().x; x += kTileWidth) {
      const cv::Rect tile = cv::Rect(x, y, kTileWidth, kTileHeight) & centres;
      if (!pair.equal_in(footprint(tile))) tiles.push_back(tile);
    }
  }
  return tiles;
}

/// The sum of 1 - SSIM over the samples of a tile that count.
double loss_in_tile(const PicturePair& pair, const cv::Rect& tile) {
  std::array<float, kTileSamples> columns{};
  const bool all_count = pair.counted_in(tile) == tile.area();
  score_tile(pair, tile, [&](int y, const float* scores) {
    if (all_count) {
      for (int i = 0; i < kTileSamples; ++i) columns[i] += 1 - scores[i];
      return;
    }
    const std::uint8_t* counted = pair.counted.ptr(y, tile.x);
    for (int i = 0; i < tile.width * 3; ++i) columns[i] += counted[i / 3] != 0 ? 1 - scores[i] : 0;
  });
  return std::accumulate(columns.begin(), columns.begin() + tile.width * 3, 0.0);
}

}  // namespace

double global_ssim(const PicturePair& pair) {
  cv::Mat s;
  cv::Mat d;
  cv::add(pair.golden, pair.actual, s, cv::noArray(), CV_16S);
  cv::subtract(pair.golden, pair.actual, d, cv::noArray(), CV_16S);
  cv::Scalar mean_s, mean_d, deviation_s, deviation_d;
  cv::meanStdDev(s, mean_s, deviation_s, pair.counted);
  cv::meanStdDev(d, mean_d, deviation_d, pair.counted);
  const cv::Scalar mean_ss = mean_s.mul(mean_s) + deviation_s.mul(deviation_s);
  const cv::Scalar mean_dd = mean_d.mul(mean_d) + deviation_d.mul(deviation_d);
  double total = 0;
  for (int c = 0; c < 3; ++c) total += ssim_from_moments(mean_s[c], mean_d[c], mean_ss[c], mean_dd[c]);
  return total / 3;
}

double windowed_ssim(const PicturePair& pair) {
  const cv::Rect centres = window_centres(pair);
  const int windows = centres.empty() ? 0 : pair.counted_in(centres);
  if (windows == 0) return global_ssim(pair);
  const std::vector<cv::Rect> tiles = differing_tiles(pair, centres);
  // Added up afterwards, so that the result does not depend on the order in which threads finish.
  std::vector<double> losses(tiles.size());
  parallel_for(tiles.size(), core_count(), [&](std::size_t i) { losses[i] = loss_in_tile(pair, tiles[i]); });
  return 1 - std::accumulate(losses.begin(), losses.end(), 0.0) / (3.0 * windows);
}

cv::Mat ssim_of_each_pixel(const PicturePair& pair) {
  const cv::Rect centres = window_centres(pair);
  if (centres.empty()) return {pair.crop.size(), CV_32F, cv::Scalar(global_ssim(pair))};
  cv::Mat map(centres.size(), CV_32F, cv::Scalar(1));
  const std::vector<cv::Rect> tiles = differing_tiles(pair, centres);
  parallel_for(tiles.size(), core_count(), [&](std::size_t i) {
    score_tile(pair, tiles[i], [&](int y, const float* scores) {
      auto* out = map.ptr<float>(y - kRadius, tiles[i].x - kRadius);
      for (int x = 0; x < tiles[i].width; ++x) out[x] = (scores[3 * x] + scores[3 * x + 1] + scores[3 * x + 2]) / 3;
    });
  });
  cv::Mat whole;
  cv::copyMakeBorder(map, whole, kRadius, kRadius, kRadius, kRadius, cv::BORDER_REPLICATE);
  return whole;
}

}  // namespace retrace
