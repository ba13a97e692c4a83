// With s = x + y and d = x - y, SSIM is
//
//   (mean(s)^2 - mean(d)^2 + 2 C1) (var(s) - var(d) + 2 C2)
//   -------------------------------------------------------
//   (mean(s)^2 + mean(d)^2 + 2 C1) (var(s) + var(d) + 2 C2)
//
// This takes four blurs for the usual five, is exactly 1 for equal windows, and keeps its precision in floats.
#include "image/ssim.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <vector>

#include "base/parallel.hpp"
#include "image/simd.hpp"

namespace retrace {
namespace {

constexpr int kRadius = 5;
constexpr int kWindow = 2 * kRadius + 1;
/// A Gaussian of sigma 1.5, from its centre outwards.
constexpr std::array<float, kRadius + 1> kWeights = {0.266011725F, 0.213005538F,   0.109360690F,
                                                     0.036000772F, 0.00759875814F, 0.00102838008F};

/// In windows. The rows that a tile has in work fit the first-level cache.
constexpr int kTileWidth = 48;
constexpr int kTileHeight = 128;
constexpr int kTileSamples = kTileWidth * 3;
constexpr int kTileInputs = (kTileWidth + 2 * kRadius) * 3;

template <class Real>
Real ssim_from_moments(Real mean_s, Real mean_d, Real mean_ss, Real mean_dd) {
  constexpr Real kTwiceC1 = 2 * 6.5025;
  constexpr Real kTwiceC2 = 2 * 58.5225;
  const Real luminance = mean_s * mean_s + kTwiceC1;
  const Real contrast = mean_ss - mean_s * mean_s + kTwiceC2;
  const Real shift = mean_d * mean_d;
  const Real noise = mean_dd - shift;
  return (luminance - shift) * (contrast - noise) / ((luminance + shift) * (contrast + noise));
}

/// The Gaussian mean of the samples around `centre` that lie kStep apart.
template <int kStep>
float blurred(const float* centre) {
  float mean = kWeights[0] * centre[0];
#pragma GCC unroll 5
  for (int i = 1; i <= kRadius; ++i) mean += kWeights[i] * (centre[-i * kStep] + centre[i * kStep]);
  return mean;
}

/// Scores a tile from top to bottom, with each row's samples as they are interleaved.
class TileScorer {
 public:
  /// `golden` and `actual` point at the left end of the leftmost window.
  void add_row(const std::uint8_t* __restrict golden, const std::uint8_t* __restrict actual, int inputs) {
    for (int i = 0; i < inputs; ++i) {
      const auto s = static_cast<float>(golden[i] + actual[i]);
      const auto d = static_cast<float>(golden[i] - actual[i]);
      inputs_[0][i] = s;
      inputs_[1][i] = d;
      inputs_[2][i] = s * s;
      inputs_[3][i] = d * d;
    }
    for (int moment = 0; moment < kMoments; ++moment) {
      const float* __restrict in = &inputs_[moment][kRadius * 3];
      float* __restrict out = &rows_[count_ * kRowSize + moment * kTileSamples];
      for (int i = 0; i < kTileSamples; ++i) out[i] = blurred<3>(in + i);
    }
    ++count_;
  }

  /// Scores the windows that end at the last row that was added.
  void score_row(float* __restrict scores) const {
    const float* centre = &rows_[(count_ - 1 - kRadius) * kRowSize];
    for (int i = 0; i < kTileSamples; ++i) {
      const auto mean = [&](int moment) { return blurred<kRowSize>(centre + moment * kTileSamples + i); };
      scores[i] = ssim_from_moments(mean(0), mean(1), mean(2), mean(3));
    }
  }

 private:
  static constexpr int kMoments = 4;
  static constexpr int kRowSize = kMoments * kTileSamples;

  alignas(32) float inputs_[kMoments][(kTileInputs + 7) / 8 * 8] = {};
  alignas(32) float rows_[(kTileHeight + 2 * kRadius) * kRowSize];
  int count_ = 0;
};

/// The pixels that the windows around the pixels of `tile` cover.
cv::Rect footprint(const cv::Rect& tile) {
  return {tile.x - kRadius, tile.y - kRadius, tile.width + 2 * kRadius, tile.height + 2 * kRadius};
}

/// Calls take(y, scores) for each row of `tile`, with the SSIM of each of its samples.
template <class Take>
void score_tile(const PicturePair& pair, const cv::Rect& tile, const Take& take) {
  const cv::Rect inputs = footprint(tile);
  const auto scorer = std::make_unique_for_overwrite<TileScorer>();
  vectorised([&] {
    alignas(32) float scores[kTileSamples];
    for (int y = inputs.y; y < inputs.br().y; ++y) {
      scorer->add_row(pair.golden.ptr(y, inputs.x), pair.actual.ptr(y, inputs.x), inputs.width * 3);
      if (y - kRadius < tile.y) continue;
      scorer->score_row(scores);
      take(y - kRadius, scores);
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
