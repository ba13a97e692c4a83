#include <gmock/gmock.h>
#include <pty.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "base/files.hpp"
#include "report/live_progress.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// A run of three rows, of which the first is half the work, under a clock that the test sets.
class LiveProgressTest : public testing::Test {
 protected:
  LiveProgress start(Screen screen) {
    return {rows_, stream_.get(), screen, [this] { return now_; }};
  }

  /// What was printed since the last call.
  std::string printed() {
    const std::string all = read_file(folder_ / "output");
    return all.substr(std::exchange(seen_, all.size()));
  }

  Result result_of(int row, Status status) const {
    return {.test_name = rows_[row].test_name, .status = status, .seconds = 20, .ssim = 0.5};
  }

  std::vector<Row> rows_ = {{.test_name = "retrace.long", .cost = 2},
                            {.test_name = "retrace.b\x1b[2J", .cost = 1},
                            {.test_name = "retrace.c", .cost = 1}};
  double now_ = 100;
  std::size_t seen_ = 0;
  TemporaryFolder folder_;
  Stream stream_{std::fopen((folder_ / "output").c_str(), "w"), std::fclose};
};

TEST_F(LiveProgressTest, APipeGetsALineForEachRowAndOneAfterEachSilence) {
  LiveProgress progress = start({});
  progress.row_started(rows_[0]);
  now_ += 5;
  progress.call_reached(rows_[0], 100, 0.1);
  EXPECT_EQ(printed(), "");

  now_ += 15;
  progress.call_reached(rows_[0], 500, 0.5);
  progress.call_reached(rows_[0], 501, 0.5);
  EXPECT_EQ(printed(), "[0/3] about 58 s left, call 500 (50%) of retrace.long\n");

  progress.row_done(rows_[0], result_of(0, Status::fail));
  EXPECT_EQ(printed(), "[1/3] fail    retrace.long (SSIM 0.500000, 20 s)\n");

  progress.row_started(rows_[1]);
  progress.row_started(rows_[2]);
  now_ += 20;
  progress.call_reached(rows_[1], 7, 0);
  EXPECT_EQ(printed(), "[1/3] 1 failed, 2 running, call 7 of retrace.b\\x1b[2J\n");
}

TEST_F(LiveProgressTest, ATerminalGetsOneLineThatIsRedrawnAndLeavesNoTrace) {
  {
    LiveProgress progress = start({.columns = 40, .colour = true});
    progress.row_started(rows_[0]);
    EXPECT_EQ(printed(), "\x1b[?7l[0/3] starting retrace.long\x1b[?7h");

    now_ += 10;
    progress.call_reached(rows_[0], 500, 1);
    EXPECT_EQ(printed(), "\r\x1b[K\x1b[?7l[0/3] call 500 (100%) of retrace.long\x1b[?7h");

    progress.row_started(rows_[1]);
    progress.row_done(rows_[1], result_of(1, Status::pass));
    const std::string text = printed();
    EXPECT_THAT(text, HasSubstr("\r\x1b[K[1/3] \x1b[1;32mpass   \x1b[0m retrace.b\\x1b[2J (SSIM 0.500000, 20 s)\n"));
    EXPECT_THAT(text, Not(EndsWith("\n")));
  }
  EXPECT_EQ(printed(), "\r\x1b[K");
}

TEST_F(LiveProgressTest, ARowGoesByTheEarlierOnesUntilItShowsThatItIsSlower) {
  LiveProgress progress = start({.columns = 200});
  progress.row_started(rows_[0]);
  progress.row_done(rows_[0], result_of(0, Status::pass));
  progress.row_started(rows_[1]);
  EXPECT_THAT(printed(), HasSubstr("about 20 s left"));
  now_ += 1;
  progress.call_reached(rows_[1], 1, 0.01);
  EXPECT_THAT(printed(), Not(HasSubstr("left")));
  now_ += 9;
  progress.call_reached(rows_[1], 10, 0.1);
  EXPECT_THAT(printed(), HasSubstr("about 2 min 10 s left"));
}

TEST_F(LiveProgressTest, WithoutHintsOneRowSaysNothingOfTheNext) {
  rows_[0].cost = 1;
  LiveProgress progress = start({.columns = 200});
  progress.row_started(rows_[0]);
  progress.row_done(rows_[0], result_of(0, Status::pass));
  progress.row_started(rows_[1]);
  EXPECT_THAT(printed(), Not(HasSubstr("left")));
  for (const double share : {0.1, 0.2}) {
    now_ += 10;
    progress.call_reached(rows_[1], 1, share);
  }
  EXPECT_THAT(printed(), HasSubstr("at least 1 min 20 s left"));
}

/// Work that goes at an even pace from each of the points, {seconds, share}, to the next. Gives the time from which it
/// has an estimate to the end, and expects each one after `unforeseeable` to lie within a factor of 2.
double follow(const std::vector<std::pair<double, double>>& points, double unforeseeable = 0) {
  Pace pace;
  double last_without = 0;
  const double end = points.back().first;
  for (int tick = 1; tick < end * 5; ++tick) {
    const double now = tick / 5.0;
    const auto next = std::ranges::upper_bound(points, now, {}, &std::pair<double, double>::first);
    const auto [time, share] = *std::prev(next);
    pace.note(now, std::lerp(share, next->second, (now - time) / (next->first - time)));
    const std::optional<double> left = pace.seconds_left(now);
    if (!left) last_without = now;
    if (left && now > unforeseeable) {
      EXPECT_THAT(*left / (end - now), testing::AllOf(testing::Gt(0.5), testing::Lt(2))) << "at " << now;
    }
  }
  return last_without;
}

TEST(Pace, EvenWorkHasItsEstimateEarly) { EXPECT_LT(follow({{0, 0}, {60, 1}}), 3); }

TEST(Pace, AQuickStartDoesNotPromiseAQuickEnd) { EXPECT_LT(follow({{0, 0}, {1.5, 0.96}, {180, 1}}), 10); }

TEST(Pace, ASlowStartDoesNotThreatenHours) { EXPECT_LT(follow({{0, 0}, {15, 0.0005}, {87, 1}}), 30); }

TEST(Pace, AChangeOfPaceIsFollowed) { EXPECT_LT(follow({{0, 0}, {10, 0.5}, {100, 1}}, 12), 25); }

TEST(Pace, AReplayThatStartsAgainOrStandsStillHasNoEstimate) {
  Pace pace;
  pace.note(0, 0.1);
  pace.note(8, 0.9);
  EXPECT_NEAR(pace.seconds_left(8).value_or(0), 1, 1e-9);
  EXPECT_EQ(pace.seconds_left(20), std::nullopt);
  pace.note(9, 0.1);
  EXPECT_EQ(pace.seconds_left(9), std::nullopt);
}

TEST(Screen, OnlyACapableTerminalGetsRedrawnLinesAndColour) {
  int outer = -1;
  int inner = -1;
  const winsize size{.ws_row = 24, .ws_col = 100};
  if (::openpty(&outer, &inner, nullptr, nullptr, &size) != 0) GTEST_SKIP() << "no pseudo-terminal";
  const Descriptor keeps_it_open(outer);
  const Stream terminal(::fdopen(inner, "w"), std::fclose);
  const Stream file(std::tmpfile(), std::fclose);
  const auto screen_with = [](const Stream& stream, const char* term, const char* no_color) {
    ::setenv("TERM", term, 1);
    ::setenv("NO_COLOR", no_color, 1);
    const Screen screen = screen_of(stream.get());
    return std::pair(screen.columns, screen.colour);
  };
  EXPECT_EQ(screen_with(terminal, "xterm", ""), std::pair(100, true));
  EXPECT_EQ(screen_with(terminal, "xterm", "1"), std::pair(100, false));
  EXPECT_EQ(screen_with(terminal, "dumb", ""), std::pair(0, false));
  EXPECT_EQ(screen_with(file, "xterm", ""), std::pair(0, false));
}

TEST(Text, ALineIsCutBetweenCharacters) {
  EXPECT_EQ(one_line("äöü", 3), "äöü");
  EXPECT_EQ(one_line("äöüß", 3), "äö…");
  EXPECT_EQ(one_line("a\tb\nc"), "a b …");
}

TEST(Text, NumbersReadWell) {
  EXPECT_EQ(duration_text(0.44), "0.4 s");
  EXPECT_EQ(duration_text(59.6), "1 min 00 s");
  EXPECT_EQ(duration_text(7800), "2 h 10 min");
  EXPECT_EQ(ssim_text(0.99), "0.990000");
  EXPECT_EQ(ssim_text(0.9899999), "0.989999");
  EXPECT_EQ(ssim_text(std::nullopt), "");
}

}  // namespace
}  // namespace retrace
