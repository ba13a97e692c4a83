// Windowed SSIM with the local check at 1080p, beside the five whole-image blurs that the usual SSIM starts with.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <random>

#include "image/compare.hpp"
#include "image/picture_pair.hpp"
#include "image/png.hpp"

namespace retrace {
namespace {

/// Smooth shading with hard edges.
Image scene() {
  Image image = Image::blank(1920, 1080);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      for (int channel = 0; channel < 3; ++channel) {
        const double shade = 100 + 60 * std::sin(x / (40.0 + 9 * channel)) * std::cos(y / 55.0);
        image.at(x, y)[channel] = static_cast<std::uint8_t>(shade + (x / 96 + y / 72) % 2 * 50);
      }
    }
  }
  return image;
}

/// Moves every sample by 1 to `amplitude`, up or down.
Image with_noise(Image image, int amplitude, unsigned seed) {
  std::minstd_rand random(seed);
  for (std::uint8_t& sample : image.pixels) {
    const int step = 1 + static_cast<int>(random() % amplitude);
    sample = std::clamp(random() % 2 == 0 ? sample + step : sample - step, 0, 255);
  }
  return image;
}

/// The blurs alone, into buffers that are there already: no conversion, product or mean is timed.
void five_opencv_blurs(benchmark::State& state) {
  const Image image = scene();
  std::array<cv::Mat, 5> inputs;
  std::array<cv::Mat, 5> outputs;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    as_mat(image).convertTo(inputs[i], CV_32F);
    outputs[i] = inputs[i].clone();
  }
  while (state.KeepRunning()) {
    for (std::size_t i = 0; i < inputs.size(); ++i) cv::GaussianBlur(inputs[i], outputs[i], {11, 11}, 1.5);
  }
}

/// SSIM as it is usually written with OpenCV, on whole images.
void opencv_ssim(benchmark::State& state) {
  const Image golden = scene();
  const Image actual = with_noise(golden, 3, 2);
  const auto blurred = [](const cv::Mat& input) {
    cv::Mat output;
    cv::GaussianBlur(input, output, {11, 11}, 1.5);
    return output;
  };
  while (state.KeepRunning()) {
    cv::Mat x, y;
    as_mat(golden).convertTo(x, CV_32F);
    as_mat(actual).convertTo(y, CV_32F);
    const cv::Mat mean_x = blurred(x), mean_y = blurred(y);
    const cv::Mat product = mean_x.mul(mean_y), squares = mean_x.mul(mean_x) + mean_y.mul(mean_y);
    const cv::Mat covariance = blurred(x.mul(y)) - product;
    const cv::Mat variances = blurred(x.mul(x)) + blurred(y.mul(y)) - squares;
    const cv::Scalar c1 = cv::Scalar::all(6.5025), c2 = cv::Scalar::all(58.5225);
    benchmark::DoNotOptimize(
        cv::mean((2 * product + c1).mul(2 * covariance + c2) / (squares + c1).mul(variances + c2)));
  }
}

/// `texture` is noise that both pictures share, and `noise` is added to one of them.
void ssim_and_local_check(benchmark::State& state, int texture, int noise) {
  const Image golden = texture > 0 ? with_noise(scene(), texture, 1) : scene();
  const Image actual = noise > 0 ? with_noise(golden, noise, 2) : golden;
  while (state.KeepRunning()) benchmark::DoNotOptimize(compare(golden, actual, {}));
}

void fast_png(benchmark::State& state) {
  const Image image = scene();
  while (state.KeepRunning()) benchmark::DoNotOptimize(encode_png(image));
}

void in_wall_time(benchmark::internal::Benchmark* entry) { entry->Unit(benchmark::kMillisecond)->UseRealTime(); }

BENCHMARK(five_opencv_blurs)->Apply(in_wall_time);
BENCHMARK(opencv_ssim)->Apply(in_wall_time);
BENCHMARK_CAPTURE(ssim_and_local_check, slight_noise, 0, 3)->Apply(in_wall_time);
BENCHMARK_CAPTURE(ssim_and_local_check, medium_noise, 0, 26)->Apply(in_wall_time);
BENCHMARK_CAPTURE(ssim_and_local_check, strong_noise, 0, 128)->Apply(in_wall_time);
BENCHMARK_CAPTURE(ssim_and_local_check, speckle_on_texture, 60, 40)->Apply(in_wall_time);
BENCHMARK_CAPTURE(ssim_and_local_check, equal, 0, 0)->Apply(in_wall_time);
BENCHMARK(fast_png)->Apply(in_wall_time);

}  // namespace
}  // namespace retrace
