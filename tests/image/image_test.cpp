#include <random>

#include "base/files.hpp"
#include "image/bmp.hpp"
#include "image/compare.hpp"
#include "image/pixels.hpp"
#include "image/png.hpp"
#include "image/simd.hpp"
#include "image/ssim_kernel.hpp"
#include "support/corpus.hpp"

namespace retrace {
namespace {

/// Noise on a slope, so that each row filter wins for some amplitude.
Image grainy_image(int width, int height, int channels, unsigned amplitude) {
  Image image = Image::blank(width, height, channels);
  std::minstd_rand random(amplitude);
  for (int y = 0; y < height; ++y) {
    for (int i = 0; i < width * channels; ++i) image.at(0, y)[i] = i / channels * y / 8 + random() % amplitude;
  }
  return image;
}

// A processor runs only one of the two widths in compare().
TEST(Ssim, BothVectorWidthsBlurARowAsTheGaussianDoes) {
  using namespace ssim_kernel;
  std::array<float, 128> row{};
  std::minstd_rand random(1);
  for (float& sample : row) sample = static_cast<float>(random() % 256);
  std::array<float, kTileSamples> narrow{}, wide{};
  RowBlur<EightFloats>::blur(row.data(), narrow.data());
  RowBlur<SixteenFloats>::blur(row.data(), wide.data());
  for (int i = 0; i < kTileSamples; ++i) {
    float expected = 0;
    for (int tap = 0; tap < kWindow; ++tap) expected += kWeights[std::abs(tap - kRadius)] * row[i + 3 * tap];
    EXPECT_NEAR(narrow[i], expected, 1e-3);
    EXPECT_NEAR(wide[i], expected, 1e-3);
  }
}

TEST(Png, ReadsBackWhatItWrote) {
  const TemporaryFolder folder;
  for (const PngEffort effort : {PngEffort::fast, PngEffort::small}) {
    for (const Image& image : {grainy_image(1, 1, 3, 256), grainy_image(67, 41, 3, 1), grainy_image(67, 41, 4, 2),
                               grainy_image(1, 90, 4, 9), grainy_image(130, 3, 3, 256)}) {
      write_png(folder / "a.png", image, effort);
      EXPECT_TRUE(read_png(folder / "a.png") == without_alpha(image)) << image.width << "x" << image.height;
    }
  }
}

TEST(Png, SmallIsSmallerAndRepeatable) {
  const Image image = grainy_image(200, 100, 3, 1);
  EXPECT_LT(encode_png(image, PngEffort::small).size(), encode_png(image, PngEffort::fast).size());
  EXPECT_EQ(encode_png(image, PngEffort::small), encode_png(image, PngEffort::small));
  EXPECT_THAT([] { encode_png({}); }, FailsWith("without pixels"));
}

TEST(Png, KeepsNotes) {
  const TemporaryFolder folder;
  const Image image = grainy_image(20, 10, 3, 9);
  for (const PngNotes& notes : {PngNotes{}, PngNotes{{"a", "b"}, {"Renderer", "Grafikk\u00e4rtchen \u2122\n2"}},
                                PngNotes{{std::string(79, 'k'), std::string(100000, 't')}}}) {
    write_png(folder / "a.png", image, PngEffort::small, notes);
    EXPECT_EQ(read_png_notes(folder / "a.png"), notes);
    EXPECT_TRUE(read_png(folder / "a.png") == image);
  }
  EXPECT_EQ(encode_png(image, PngEffort::fast, {{"Empty", ""}}), encode_png(image));
  for (const std::string& keyword : {std::string(), std::string(80, 'k')}) {
    EXPECT_THAT([&] { encode_png(image, PngEffort::fast, {{keyword, "text"}}); }, FailsWith("keyword"));
  }
}

class Bmp : public testing::Test {
 protected:
  Image read(int width, int height, int bits, const std::string& rows, int compression = 0) {
    std::string bytes = "BM";
    for (const int field : {0, 0, 54, 40, width, height, 1 | bits << 16, compression, 0, 0, 0, 0, 0}) {
      for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(field >> shift);
    }
    write_file(folder_ / "a.bmp", bytes + rows);
    return read_bmp(folder_ / "a.bmp");
  }

  TemporaryFolder folder_;
};

TEST_F(Bmp, ReadsPaddedRowsFromTheBottom) { EXPECT_EQ(read(2, 2, 24, "ihglkj..cbafed..").bytes(), "abcdefghijkl"); }

TEST_F(Bmp, ReadsRowsFromTheTopAndDropsAlpha) {
  EXPECT_EQ(read(2, -2, 32, "cba.fed.ihg.lkj.").bytes(), "abcdefghijkl");
}

TEST_F(Bmp, RefusesWhatItCannotRead) {
  EXPECT_THAT([&] { read(2, 2, 32, "cba.fed.ihg.lkj"); }, FailsWith("a.bmp: is a damaged BMP file: it is cut short"));
  EXPECT_THAT([&] { read(2, 2, 8, "abcdefgh"); }, FailsWith("not an uncompressed 24-bit or 32-bit"));
  EXPECT_THAT([&] { read(1, 1, 24, "abcd", 1); }, FailsWith("not an uncompressed"));
  EXPECT_THAT([&] { read(0, 2, 24, ""); }, FailsWith("has no pixels"));
  EXPECT_THAT([&] { read(1 << 20, 2, 24, ""); }, FailsWith("the limit is"));
  write_png(folder_ / "a.png", Image::blank(1, 1));
  EXPECT_THAT([&] { read_bmp(folder_ / "a.png"); }, FailsWith("is not a BMP file"));
}

TEST(Compare, IgnoresAlpha) {
  const Image rgba = grainy_image(40, 30, 4, 256);
  const Comparison comparison = compare(without_alpha(rgba), rgba, {.threshold = 1});
  EXPECT_TRUE(comparison.passed);
  EXPECT_EQ(comparison.differing_pixels, 0);
}

TEST(Compare, KeepsItsResultsInRangeForAnySizeCropAndSetting) {
  std::minstd_rand random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int round = 0; round < 150; ++round) {
    const Image golden = grainy_image(1 + below(70), 1 + below(40), 3 + below(2), 1 + below(256));
    const Image actual = grainy_image(golden.width, golden.height, 3, 1 + below(256));
    const Gate gate{.crop = {below(golden.width), below(golden.height), 0, 0},
                    .local_check = {.tolerance = below(60), .min_patch = 1 + below(20)}};
    const Comparison comparison = compare(golden, actual, gate);
    EXPECT_TRUE(comparison.ssim >= -1 && comparison.ssim <= 1) << comparison.ssim;
    for (const Rect& region : comparison.regions) {
      EXPECT_TRUE(region.x >= gate.crop.x && region.width > 0 && region.x + region.width <= golden.width);
      EXPECT_TRUE(region.y >= gate.crop.y && region.height > 0 && region.y + region.height <= golden.height);
    }
    EXPECT_EQ(diff_picture(golden, actual, gate, comparison).pixels.size(), actual.pixels.size());
    EXPECT_EQ(ssim_map(golden, actual).pixels.size(), actual.pixels.size());
  }
}

TEST(Flat, LooksAtTheCropAndNotAtAlpha) {
  Image image = Image::blank(8, 8, 4);
  image.at(1, 1)[3] = 9;
  EXPECT_TRUE(is_flat(image));
  image.at(7, 7)[2] = 1;
  EXPECT_FALSE(is_flat(image));
  EXPECT_TRUE(is_flat(image, {0, 0, 7, 0}));
}

}  // namespace
}  // namespace retrace
