#include <gtest/gtest.h>

#include <random>

#include "support/snappy_blocks.hpp"

namespace retrace::test {
namespace {

using namespace std::string_view_literals;

std::string little_endian(std::size_t number, std::size_t bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes; ++i) text += static_cast<char>(number >> 8 * i);
  return text;
}

/// Has every kind of element, also those that the library's compressor never writes.
std::string random_block(std::mt19937& random) {
  const auto between = [&](std::size_t least, std::size_t most) { return least + random() % (most - least + 1); };
  std::string elements;
  std::size_t size = 0;
  for (std::size_t left = between(1, 40); left > 0; --left) {
    const std::size_t kind = size == 0 ? 0 : between(0, 3);
    const std::size_t length = kind == 1 ? between(4, 11) : between(1, kind == 0 && between(0, 1) == 0 ? 256 : 64);
    const std::size_t distance = between(1, std::clamp<std::size_t>(size, 1, between(0, 1) == 0 ? 20 : 2047));
    if (kind == 0) {
      const std::size_t length_bytes = length <= 60 && between(0, 3) > 0 ? 0 : between(1, 4);
      elements += static_cast<char>((length_bytes == 0 ? length - 1 : 59 + length_bytes) << 2);
      elements += little_endian(length - 1, length_bytes);
      for (std::size_t i = 0; i < length; ++i) elements += static_cast<char>(random());
    } else {
      elements += static_cast<char>(kind | (kind == 1 ? (length - 4) << 2 | distance >> 8 << 5 : (length - 1) << 2));
      elements += little_endian(distance, kind == 3 ? 4 : kind);
    }
    size += length;
  }
  return little_endian(0x80 | (size & 0x7f) | size >> 7 << 8, 2) + elements;
}

TEST(SnappyBlock, GivesTheBytesOfTheLibrary) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const std::string block = random_block(random);
    const auto expected = unpacked_by_the_library(block);
    ASSERT_TRUE(expected) << "block " << i;
    ASSERT_EQ(unpacked_by_us(block, expected->size()), expected) << "block " << i;
  }
}

TEST(SnappyBlock, JudgesDamageAsTheLibraryDoes) {
  std::mt19937 random(2);
  int refused = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string block = random_block(random);
    const std::size_t place = 2 + random() % (block.size() - 2);
    if (i % 4 == 0)
      block.resize(place);
    else
      block[place] = static_cast<char>(random());
    const auto expected = unpacked_by_the_library(block);
    refused += expected ? 0 : 1;
    ASSERT_EQ(unpacked_by_us(block, claimed_size(block)), expected) << "block " << i;
  }
  EXPECT_GT(refused, 500);
}

TEST(SnappyBlock, RefusesEachKindOfDamage) {
  EXPECT_EQ(unpacked_by_us("\5\0a\1\1"sv, 5), "aaaaa");
  EXPECT_FALSE(unpacked_by_us("\5\0a\1\1"sv, 6)) << "another size";
  EXPECT_FALSE(unpacked_by_us("\x80"sv, 0)) << "a size without an end";
  EXPECT_FALSE(unpacked_by_us("\5\0a\1\0"sv, 5)) << "a copy of itself";
  EXPECT_FALSE(unpacked_by_us("\5\0a\1\2"sv, 5)) << "a copy from before the start";
  EXPECT_FALSE(unpacked_by_us("\2\0a\xfe\1\0"sv, 2)) << "a copy past the end";
  EXPECT_FALSE(unpacked_by_us("\6\0a\1\1"sv, 6)) << "too few bytes";
  EXPECT_FALSE(unpacked_by_us("\2\4a"sv, 2)) << "a cut literal";
  EXPECT_FALSE(unpacked_by_us("\1\xfc\xff\xff\xff\xff"sv, 1)) << "a literal of 4 GiB";
  EXPECT_FALSE(unpacked_by_us("\1\xf0\xff" + std::string(256, 'a'), 1)) << "a long literal past the end";
}

}  // namespace
}  // namespace retrace::test
