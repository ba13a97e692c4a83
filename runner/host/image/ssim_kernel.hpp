#pragma once

// The inner loops of ssim.cpp, which compiles them once for each instruction set.
//
// With s = x + y and d = x - y, SSIM is
//
//   (mean(s)^2 - mean(d)^2 + 2 C1) (var(s) - var(d) + 2 C2)
//   -------------------------------------------------------
//   (mean(s)^2 + mean(d)^2 + 2 C1) (var(s) + var(d) + 2 C2)
//
// This takes four blurs for the usual five, is exactly 1 for equal windows, and keeps its precision in floats.

#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

namespace retrace::ssim_kernel {

constexpr int kRadius = 5;
constexpr int kWindow = 2 * kRadius + 1;
/// A Gaussian of sigma 1.5, from its centre outwards.
constexpr std::array<float, kRadius + 1> kWeights = {0.266011725F, 0.213005538F,   0.109360690F,
                                                     0.036000772F, 0.00759875814F, 0.00102838008F};

/// In windows. At this width, the rows that a tile has in work fit the first-level cache.
constexpr int kTileWidth = 32;
constexpr int kTileHeight = 182;
constexpr int kTileSamples = kTileWidth * 3;
/// Rows are scored several at a time, so that their windows share what they load.
constexpr int kBlockRows = 4;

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

inline float gaussian_mean(const float* centre) {
  float mean = kWeights[0] * centre[0];
#pragma GCC unroll 5
  for (int i = 1; i <= kRadius; ++i) mean += kWeights[i] * (centre[-i] + centre[i]);
  return mean;
}

/// Blurs across, with Lanes in one register with AVX2 or AVX-512, and two with SSE or NEON.
template <class Lanes>
class RowBlur {
 public:
  /// Blurs a tile's row of RGB samples, which starts kRadius pixels left of the tile.
  static void blur(const float* row, float* __restrict blurred) {
    for (int i = 0; i < kTileSamples; i += kLanes) {
      Lanes mean = -Lanes{};  // Adding to -0 costs nothing.
      add_taps<0>(row + i, mean);
      std::memcpy(blurred + i, &mean, sizeof mean);
    }
  }

 private:
  static constexpr int kLanes = sizeof(Lanes) / sizeof(float);
  /// One instruction shifts samples within groups of this many.
  static constexpr int kGroup = kLanes == 16 ? 16 : 4;

  /// Adds the samples that start kOffset from `row`. Loads at odd places are slow, so they are shuffled together from
  /// loads of whole groups, which all the taps share.
  template <int kOffset, int... kLane>
  static void add_samples(const float* row, Lanes& sum, std::integer_sequence<int, kLane...> /*lanes*/) {
    constexpr int kBy = kOffset % kGroup;
    Lanes first, second;
    std::memcpy(&first, row + kOffset - kBy, sizeof first);
    std::memcpy(&second, row + kOffset - kBy + (kBy > 0 ? kGroup : 0), sizeof second);
    sum += __builtin_shufflevector(first, second,
                                   (kLane + kBy + (kLane % kGroup + kBy < kGroup ? 0 : kLanes - kGroup))...);
  }

  /// Adds the two taps that lie kDistance pixels from the centre, and those further out.
  template <int kDistance>
  static void add_taps(const float* row, Lanes& mean) {
    constexpr auto kEach = std::make_integer_sequence<int, kLanes>();
    Lanes pair = -Lanes{};
    add_samples<(kRadius - kDistance) * 3>(row, pair, kEach);
    if constexpr (kDistance > 0) add_samples<(kRadius + kDistance) * 3>(row, pair, kEach);
    mean += kWeights[kDistance] * pair;
    if constexpr (kDistance < kRadius) add_taps<kDistance + 1>(row, mean);
  }
};

/// Scores a tile from top to bottom, block by block, with the channels interleaved as they are in the pictures.
class TileScorer {
 public:
  using Scores = std::array<std::array<float, kTileSamples>, kBlockRows>;

  /// `golden` and `actual` point at the left end of the leftmost window.
  void load_row(int row, const std::uint8_t* golden, const std::uint8_t* actual, int samples) {
    std::memcpy(golden_[row], golden, samples);
    std::memcpy(actual_[row], actual, samples);
  }

  /// Scores the windows that end at the rows that were loaded.
  template <class Lanes>
  Scores score_block() {
    expand();
    blur_across<Lanes>(blocks_[++newest_ % kBlocks]);
    return blur_down_and_score();
  }

 private:
  static constexpr int kMoments = 4;  ///< s, d and their squares.
  static constexpr int kInputs = (kTileSamples + 2 * kRadius * 3 + 31) / 32 * 32;
  static constexpr int kSpan = kBlockRows + 2 * kRadius;
  static constexpr int kBlocks = (kSpan + kBlockRows - 1) / kBlockRows;
  static constexpr int kRowSize = kMoments * kTileSamples;
  using Block = float[kBlockRows][kRowSize];

  void expand() {
    for (int row = 0; row < kBlockRows; ++row) {
      for (int i = 0; i < kInputs; ++i) {
        const auto s = static_cast<float>(golden_[row][i] + actual_[row][i]);
        const auto d = static_cast<float>(golden_[row][i] - actual_[row][i]);
        inputs_[row][0][i] = s;
        inputs_[row][1][i] = d;
        inputs_[row][2][i] = s * s;
        inputs_[row][3][i] = d * d;
      }
    }
  }

  template <class Lanes>
  void blur_across(Block& __restrict block) const {
    for (int row = 0; row < kBlockRows; ++row) {
      for (int moment = 0; moment < kMoments; ++moment) {
        RowBlur<Lanes>::blur(inputs_[row][moment], &block[row][moment * kTileSamples]);
      }
    }
  }

  Scores blur_down_and_score() const {
    const Block* oldest_first[kBlocks];
    for (int i = 0; i < kBlocks; ++i) oldest_first[i] = &blocks_[(newest_ + 1 + i) % kBlocks];
    alignas(64) Block means;
    for (int i = 0; i < kRowSize; ++i) {
      float column[kSpan];
#pragma GCC unroll 14
      for (int y = 0; y < kSpan; ++y) {
        const int row = kBlocks * kBlockRows - kSpan + y;
        column[y] = (*oldest_first[row / kBlockRows])[row % kBlockRows][i];
      }
#pragma GCC unroll 4
      for (int row = 0; row < kBlockRows; ++row) means[row][i] = gaussian_mean(&column[row + kRadius]);
    }
    alignas(64) Scores scores;
    for (int row = 0; row < kBlockRows; ++row) {
      for (int i = 0; i < kTileSamples; ++i) {
        const auto mean = [&](int moment) { return means[row][moment * kTileSamples + i]; };
        scores[row][i] = ssim_from_moments(mean(0), mean(1), mean(2), mean(3));
      }
    }
    return scores;
  }

  alignas(64) std::uint8_t golden_[kBlockRows][kInputs] = {};
  std::uint8_t actual_[kBlockRows][kInputs] = {};
  float inputs_[kBlockRows][kMoments][kInputs] = {};
  Block blocks_[kBlocks] = {};  ///< A ring of rows that are blurred across.
  int newest_ = 0;
};

}  // namespace retrace::ssim_kernel
