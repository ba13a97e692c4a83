#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "base/hash.hpp"
#include "base/json.hpp"
#include "base/lfs.hpp"
#include "base/own_programs.hpp"
#include "base/parallel.hpp"
#include "base/process.hpp"
#include "support/corpus.hpp"

namespace retrace {
namespace {

constexpr Seconds kAmpleTime{120};

Finished run_script(const std::string& script, Launch launch = {}) {
  launch.command = {"sh", "-c", script};
  return run_program(launch, kAmpleTime);
}

TEST(Error, NamesThePartsOfItsPlaceThatAreKnown) {
  EXPECT_STREQ(Error({}, "why").what(), "why");
  EXPECT_STREQ(Error({.file = "a b.yaml", .line = 3}, "why").what(), "a b.yaml:3: why");
  EXPECT_STREQ(Error({.file = "a", .call = 0, .function = "glClear"}, "why").what(), "a: call 0 (glClear): why");
}

TEST(Text, NumbersAreWholeDecimalAndFinite) {
  EXPECT_EQ(parse_integer("0000008203"), 8203);
  EXPECT_EQ(parse_integer("+7"), 7);
  for (const char* text : {"", "+", "+-1", "0x10", "1 ", "1.0", "9223372036854775808"}) {
    EXPECT_FALSE(parse_integer(text)) << text;
  }
  EXPECT_EQ(parse_number("2.5e-1"), 0.25);
  for (const char* text : {"nan", "inf", "1e999", "0,5"}) EXPECT_FALSE(parse_number(text)) << text;
}

TEST(Text, SplittingKeepsEmptyParts) {
  EXPECT_EQ(split(",a,,", ','), (Strings{"", "a", "", ""}));
  EXPECT_EQ(join(split(",a,,", ','), ","), ",a,,");
}

TEST(Text, MalformedUtf8IsReplaced) {
  EXPECT_EQ(valid_utf8("a\u00e9\u20ac\U0001f600"), "a\u00e9\u20ac\U0001f600");
  for (const std::string bytes : {"\x80", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_EQ(valid_utf8(bytes), join(Strings(bytes.size(), "\ufffd"), ""));
  }
  EXPECT_EQ(valid_utf8("a\xe2\x82"), "a\ufffd");
}

TEST(Text, AShellReadsAShellLineBackAsItsWords) {
  const Strings words = {"plain", "", "two words", "it's", "$HOME", "`id`", "*", "~", "a\nb", "\\"};
  EXPECT_EQ(run_script("printf '%s|' " + shell_line(words)).output, join(words, "|") + "|");
}

TEST(Hash, GivesThePublishedDigests) {
  EXPECT_EQ(md5(""), "d41d8cd98f00b204e9800998ecf8427e");
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const TemporaryFolder folder;
  write_file(folder / "a", std::string(1'000'000, 'a'));
  EXPECT_EQ(file_hash(folder / "a"), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST(Lfs, APointerGivesItsHash) {
  const std::string first_line = "version https://git-lfs.github.com/spec/v1\r\n";
  EXPECT_EQ(parse_lfs_pointer(first_line + "oid sha256:AB\r\n").value_or(LfsPointer{}).sha256, "ab");
  EXPECT_FALSE(parse_lfs_pointer("version 1"));
}

TEST(Files, ReadingNamesWhatIsInTheWay) {
  const TemporaryFolder folder;
  write_file(folder / "five", "12345");
  EXPECT_EQ(read_file(folder / "five", 5), "12345");
  EXPECT_THAT([&] { read_file(folder / "five", 4); }, FailsWith("five: is larger than the limit of 4 bytes"));
  EXPECT_THAT([&] { read_file("/dev/zero", 100'000); }, FailsWith("larger than the limit"));
  EXPECT_THAT([&] { read_file(folder / "none"); }, FailsWith("none: cannot open it"));
  EXPECT_THAT([&] { read_file(folder.path()); }, FailsWith("is a folder"));
  EXPECT_THAT([&] { write_file(folder / "five/a", ""); }, FailsWith("five: cannot make this folder"));
}

TEST(Files, AnAbandonedFileLeavesNothingBehind) {
  const TemporaryFolder folder;
  write_file(folder / "a", "old");
  AtomicFile(folder / "a").write("new");
  EXPECT_EQ(read_file(folder / "a"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, ReplacingKeepsLinksAndPermissions) {
  const TemporaryFolder folder;
  write_file(folder / "a", "old");
  fs::permissions(folder / "a", fs::perms::owner_all);
  fs::create_symlink("a", folder / "link");
  write_file(folder / "link", "new", true);
  EXPECT_EQ(read_file(folder / "a"), "new");
  EXPECT_EQ(fs::status(folder / "a").permissions(), fs::perms::owner_all);
}

TEST(Files, ALockHasOneHolder) {
  const TemporaryFolder folder;
  for (const fs::path& path : {folder.path(), folder / "new/lock"}) {
    std::optional<FileLock> held(path);
    const Descriptor other(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    EXPECT_NE(::flock(other.get(), LOCK_EX | LOCK_NB), 0);
    held.reset();
    EXPECT_EQ(::flock(other.get(), LOCK_EX | LOCK_NB), 0);
  }
}

TEST(Json, BadFilesAreRefusedWithTheirCause) {
  const TemporaryFolder folder;
  const auto read = [&](const std::string& text) {
    write_file(folder / "a.json", text);
    read_json(folder / "a.json");
  };
  EXPECT_THAT([&] { read("{\n\"a\": ,}"); }, FailsWith("a.json:2: not JSON"));
  EXPECT_THAT([&] { read("1e999"); }, FailsWith("a.json: not JSON"));
  EXPECT_THAT([&] { read(std::string(100'000, '[')); }, FailsWith("nested more than 100 levels"));
  EXPECT_EQ(json_text("\xff"), "\"\ufffd\"");
}

TEST(Parallel, EachItemRunsOnceUntilOneFails) {
  std::vector<std::atomic<int>> runs(1000);
  parallel_for(runs.size(), 4, [&](std::size_t item) { ++runs[item]; });
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), 1000);
  const auto fail_at_five = [&](std::size_t item) {
    if (item == 5) fail("item {}", item);
    ++runs[item];
  };
  EXPECT_THAT([&] { parallel_for(runs.size(), 1, fail_at_five); }, FailsWith("item 5"));
  EXPECT_EQ(std::count(runs.begin(), runs.end(), 2), 5);
  EXPECT_THAT([&] { parallel_for(runs.size(), 4, fail_at_five); }, FailsWith("item 5"));
}

TEST(Process, TellsHowAProgramEnded) {
  EXPECT_EQ(run_script("exit 3").status.value_or(ExitStatus{}).describe(), "exited with status 3");
  EXPECT_EQ(run_script("kill $$").status.value_or(ExitStatus{}).describe(), "was ended by SIGTERM (Terminated)");
  EXPECT_FALSE(run_program({.command = {"sleep", "600"}}, Seconds(0.01)).status);
  EXPECT_THAT([] { Process({.command = {"no-such-program"}}); }, FailsWith("there is no such program"));
  EXPECT_THAT([] { Process({.command = {"true"}, .folder = "/nonexistent/a"}); }, FailsWith("cannot start it"));
  EXPECT_THAT([] { find_own_program("retrace-none"); }, FailsWith("retrace-none is neither in"));
}

TEST(Process, GetsItsEnvironmentAndFolderAndAppendsToItsLog) {
  const TemporaryFolder folder;
  write_file(folder / "log", "earlier\n");
  const Launch launch{
      .environment = {{"A", "b c"}, {"HOME", std::nullopt}}, .folder = folder.path(), .log = folder / "log"};
  EXPECT_EQ(run_script("echo \"$A ${HOME-unset}\" * >&2", launch).output, "b c unset log\n");
  EXPECT_EQ(read_file(folder / "log"), "earlier\nb c unset log\n");
}

TEST(Process, TakesItsDescendantsAlong) {
  int ends[2];
  ASSERT_EQ(::pipe2(ends, O_CLOEXEC), 0);
  const Descriptor reader(ends[0]);
  {
    const Descriptor writer(ends[1]);
    run_script("printf started >&3; (sleep 120; printf ' and survived' >&3) &", {.descriptors = {writer.get()}});
  }
  std::string text(100, '\0');
  text.resize(read_some(reader, text.data(), text.size(), "pipe"));  // Ends when no process holds the pipe.
  EXPECT_EQ(text, "started");
}

}  // namespace
}  // namespace retrace
