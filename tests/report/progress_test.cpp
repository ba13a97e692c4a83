#include <gmock/gmock.h>
#include <pty.h>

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
  EXPECT_EQ(printed(), "[0/3] about 1 min 00 s left, call 500 (50%) of retrace.long\n");

  progress.row_done(rows_[0], result_of(0, Status::fail));
  EXPECT_EQ(printed(), "[1/3] fail    retrace.long (SSIM 0.500000, 20 s)\n");

  progress.row_started(rows_[1]);
  progress.row_started(rows_[2]);
  now_ += 20;
  progress.call_reached(rows_[1], 7, 0);
  EXPECT_EQ(printed(), "[1/3] 1 failed, about 40 s left, 2 running, call 7 (0%) of retrace.b\\x1b[2J\n");
}

TEST_F(LiveProgressTest, ATerminalGetsOneLineThatIsRedrawnAndLeavesNoTrace) {
  {
    LiveProgress progress = start({.columns = 40, .colour = true});
    progress.row_started(rows_[0]);
    EXPECT_EQ(printed(), "\x1b[?7l[0/3] starting retrace.long\x1b[?7h");

    now_ += 10;
    progress.call_reached(rows_[0], 500, 1);
    EXPECT_EQ(printed(), "\r\x1b[K\x1b[?7l[0/3] about 10 s left, call 500 (100%)…\x1b[?7h");

    progress.row_started(rows_[1]);
    progress.row_done(rows_[1], result_of(1, Status::pass));
    const std::string text = printed();
    EXPECT_THAT(text, HasSubstr("\r\x1b[K[1/3] \x1b[1;32mpass   \x1b[0m retrace.b\\x1b[2J (SSIM 0.500000, 20 s)\n"));
    EXPECT_THAT(text, Not(EndsWith("\n")));
  }
  EXPECT_EQ(printed(), "\r\x1b[K");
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
