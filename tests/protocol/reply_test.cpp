// What the host makes of replies that no sound worker sends.
#include <gmock/gmock.h>

#include <cmath>

#include "protocol/channel.hpp"
#include "protocol/checks.hpp"

namespace retrace {
namespace {

using Bytes = std::vector<std::uint8_t>;
using testing::HasSubstr;

std::string refusal_of(Packet packet) try {
  decode_reply(std::move(packet));
  return "none";
} catch (const Error& error) {
  return error.what();
}

Packet done_with(Bytes fields) { return {.kind = encode(Done()).kind, .fields = std::move(fields)}; }

TEST(Reply, FieldsThatWouldExhaustTheHostAreRefused) {
  constexpr std::uint8_t kListOfOne = 0x91;
  EXPECT_THAT(refusal_of(done_with(Bytes(1'000'000, kListOfOne))), HasSubstr("too many or too deep"));

  Bytes long_list = {0xdd, 0xff, 0xff, 0xff, 0xff};
  long_list.resize(5'000'000);
  EXPECT_THAT(refusal_of(done_with(long_list)), HasSubstr("too many or too deep"));

  Bytes many_keys = {0xdf, 0xff, 0xff, 0xff, 0xff};
  for (int key = 0; key < 50'000; ++key) many_keys.insert(many_keys.end(), {0xa1, 'k', 0});
  EXPECT_THAT(refusal_of(done_with(many_keys)), HasSubstr("too many or too deep"));
}

TEST(Reply, ImpossibleSizesAreRefused) {
  EXPECT_THAT(refusal_of(encode(Picture{1, {2, 2, 3, Bytes(11)}})), HasSubstr("does not fit its pixels"));
  EXPECT_THAT(refusal_of(encode(Picture{1, {0, 1 << 30, 3}})), HasSubstr("does not fit its pixels"));
  EXPECT_THAT(refusal_of(encode(Progress{1, 1.5})), HasSubstr("impossible"));
  const auto refusal_of_output = [](RenderOutput output) {
    return refusal_of(encode(BisectStop{.outputs = {output}}));
  };
  EXPECT_EQ(refusal_of_output({.width = 2, .height = 2, .channels = 4}), "none");
  EXPECT_THAT(refusal_of_output({.width = -2, .height = -2, .channels = 4}), HasSubstr("impossible shape"));
  EXPECT_THAT(refusal_of_output({.width = 2, .height = 2, .channels = 1}), HasSubstr("impossible shape"));
  EXPECT_THAT(refusal_of_output({.kind = RenderOutput::Kind::buffer, .width = 1 << 30, .height = 1}),
              HasSubstr("impossible shape"));
}

TEST(Reply, AFractionWhereAnIntegerIsReadStaysInRange) {
  const auto call_read_from = [](std::uint8_t first_byte) {
    const Bytes fields = {0x81, 0xa4, 'c', 'a', 'l', 'l', 0xca, first_byte, 0, 0, 0};  // {"call": a float}
    return std::get<Progress>(decode({.kind = encode(Progress()).kind, .fields = fields})).call;
  };
  EXPECT_EQ(call_read_from(0xff), 0U);
  EXPECT_EQ(call_read_from(0x7f), 0x7fffffffU);
  EXPECT_EQ(std::get<Progress>(decode(encode(Progress{1, NAN}))).share_done, 0);
}

TEST(Reply, ATaskIsNone) { EXPECT_THAT(refusal_of(encode(Start())), HasSubstr("a reply was due")); }

TEST(Reply, NamesThatBecomeFilesArePlainWords) {
  EXPECT_THAT(refusal_of(encode(Attachment{{.attachment = "../color0"}})), HasSubstr("no plain word"));
  EXPECT_THAT(refusal_of(encode(RenderFacts{.shaders = {{.stage = "/etc/x"}}})), HasSubstr("no plain word"));
}

TEST(Reply, BytesThatAreNoTextTravelAsTheyAre) {
  const std::string text("\xff\0\xc3", 3);
  EXPECT_EQ(std::get<Failed>(decode(encode(Failed{text}))).message, text);
}

}  // namespace
}  // namespace retrace
