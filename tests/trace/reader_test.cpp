#include "trace/reader.hpp"

#include <gtest/gtest.h>

#include "base/files.hpp"
#include "support/corpus.hpp"
#include "trace/call_store.hpp"

namespace retrace {
namespace {

using namespace std::string_literals;

/// A Snappy file in which each piece, of 60 bytes at the most, is a chunk of one literal.
std::string snappy_file(const std::vector<std::string>& pieces) {
  std::string file = "at";
  for (const std::string& piece : pieces) {
    const char size = static_cast<char>(piece.size());
    file += std::string{static_cast<char>(size + 2), 0, 0, 0, size, static_cast<char>((size - 1) << 2)} + piece;
  }
  return file;
}

class Reader : public testing::Test {
 protected:
  fs::path save(const std::string& bytes) const {
    write_file(folder_ / "a.trace", bytes);
    return folder_ / "a.trace";
  }

  // Version 5. Call 0 holds a blob while call 1, whose blob spans two chunks, comes and goes.
  const std::vector<std::string> pieces_ = {"\5\0\0\0\1f\1\1x\1\0\10\4held\0"s, "\0\1\0\1\0\13\2\7\2hi\10\4sp"s,
                                            "an\0\1\1\0"s, "\1\0\0"s};
  TemporaryFolder folder_;
};

TEST_F(Reader, BlobsOutliveTheirChunks) {
  TraceReader reader(save(snappy_file(pieces_)));
  const Call* call = reader.next();
  EXPECT_EQ(call->number, 1);
  EXPECT_STREQ((*call)[0].items()[0].data, "hi");
  EXPECT_EQ((*call)[0].items()[1].bytes(), "span");
  const double progress = reader.progress();
  EXPECT_EQ((*reader.next())[0].bytes(), "held");
  EXPECT_GT(reader.progress(), progress);
  EXPECT_EQ(reader.next(), nullptr);
  EXPECT_EQ(reader.next(), nullptr);
  EXPECT_EQ(reader.progress(), 1);
  EXPECT_FALSE(reader.was_cut());
}

TEST_F(Reader, TellsAKilledProgramFromAShortCopy) {
  const std::string killed = snappy_file({pieces_[0]});
  for (const std::string& file : {killed, killed + "\7\0"s}) {
    TraceReader reader(save(file));
    EXPECT_EQ((*reader.next())[0].bytes(), "held");
    EXPECT_EQ(reader.next(), nullptr);
    EXPECT_TRUE(reader.was_cut());
    EXPECT_EQ(reader.was_truncated(), file != killed);
  }
}

TEST_F(Reader, AStoreKeepsCallsWhileTheReaderGoesOn) {
  TraceReader reader(save(snappy_file(pieces_)));
  CallStore store;
  while (const Call* call = reader.next()) store.add(*call);
  CallStore moved = std::move(store);
  ASSERT_EQ(moved.calls().size(), 2);
  EXPECT_EQ(moved.calls()[0].name(), "f");
  EXPECT_STREQ(moved.calls()[0][0].items()[0].data, "hi");
  EXPECT_EQ(moved.calls()[0][0].items()[1].bytes(), "span");
  EXPECT_EQ(moved.calls()[1][0].bytes(), "held");
  moved.clear();
  EXPECT_TRUE(moved.calls().empty());
}

TEST_F(Reader, NamesAFileThatIsMissing) {
  EXPECT_THAT([&] { TraceReader reader(folder_ / "gone.trace"); }, FailsWith("gone.trace"));
}

}  // namespace
}  // namespace retrace
