#include "driver/replayer.hpp"
#include "driver/session.hpp"
#include "driver/virtual_display.hpp"
#include "support/corpus.hpp"

namespace retrace {
namespace {

using testing::HasSubstr;

/// A format in which each byte is a frame of one grey pixel.
class GreyReplayer : public Replayer {
 public:
  Traits traits() const override { return {.name = "grey", .extension = ".grey"}; }

  std::optional<CallNumber> last_frame(Session& session) const override {
    return read_file(session.job().task.trace).size() - 1;
  }

  void take_pictures(Session& session, const std::vector<CallNumber>& calls) const override {
    const std::string frames = read_file(session.job().task.trace);
    for (const CallNumber call : calls) {
      if (call < frames.size()) session.result().pictures[call] = {1, 1, 3, std::vector<std::uint8_t>(3, frames[call])};
    }
  }
};

class NewFormat : public testing::Test {
 protected:
  NewFormat() {
    replayers_.add(std::make_unique<GreyReplayer>());
    write_file(trace_, "abc");
  }

  Replay replay_calls(std::vector<CallNumber> calls) {
    return replay({.task = {.trace = trace_, .calls = std::move(calls)}}, replayers_);
  }

  TemporaryFolder folder_;
  fs::path trace_ = folder_ / "frames.GREY";
  Replayers replayers_ = Replayers::built_in();
};

TEST_F(NewFormat, IsFoundByItsExtensionAndReplayedToItsLastFrame) {
  const Replay last = replay_calls({});
  ASSERT_EQ(last.outcome, Replay::Outcome::done) << last.message;
  EXPECT_EQ(last.pictures.at(2).bytes(), "ccc");
  EXPECT_EQ(replay_calls({1, 0, 1}).pictures.size(), 2U);
}

TEST_F(NewFormat, FailsWhereItMakesNoPicture) {
  const Replay past_the_end = replay_calls({1, 3});
  EXPECT_EQ(past_the_end.outcome, Replay::Outcome::error);
  EXPECT_THAT(past_the_end.message, HasSubstr("call 3"));
}

TEST_F(NewFormat, IsKnownOnlyWhereATestRegistersIt) {
  EXPECT_THAT([&] { replayers_.find("a.other"); }, FailsWith(".gfxr, .grey, .rdc, .trace, .trace-dxgi"));
  EXPECT_THAT(replay({.task = {.trace = trace_}}).message, HasSubstr("are .gfxr, .rdc, .trace, .trace-dxgi"));
}

TEST(VirtualDisplays, EachHasANumberAndACookieOfItsOwn) {
  fs::path authority;
  {
    const VirtualDisplay first;
    const VirtualDisplay second;
    EXPECT_NE(first.environment().at("DISPLAY"), second.environment().at("DISPLAY"));
    authority = first.environment().at("XAUTHORITY").value_or("");
    EXPECT_NE(read_file(authority), read_file(second.environment().at("XAUTHORITY").value_or("")));
  }
  EXPECT_FALSE(fs::exists(authority));
}

}  // namespace
}  // namespace retrace
