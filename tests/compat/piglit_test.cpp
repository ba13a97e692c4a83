#include <algorithm>

#include "base/parallel.hpp"
#include "compat/manifests.hpp"
#include "compat/mesa/piglit_rows.hpp"
#include "support/corpus.hpp"

namespace retrace {
namespace {

using testing::ElementsAre;

constexpr const char* kNewChecksum = "0123456789abcdef0123456789abcdef";

class TracesYml : public testing::Test {
 protected:
  std::vector<Row> load(const std::string& text, const std::string& device = "d") {
    write_file(file_, text);
    return load_rows(file_, {.device_name = device});
  }

  /// The text after the checksum of its last row was rewritten, with "NEW" for the new one.
  std::string rewritten(const std::string& text) {
    load(text).back().expected.store_checksum(kNewChecksum);
    EXPECT_EQ(load_rows(file_, {.device_name = "d"}).back().expected.checksum, kNewChecksum);
    std::string after = read_file(file_);
    return after.replace(after.find(kNewChecksum), 32, "NEW");
  }

  TemporaryFolder folder_;
  fs::path file_ = folder_ / "traces.yml";
};

TEST_F(TracesYml, AllOfMesasFilesLoadForEveryDevice) {
  SKIP_WITHOUT_CORPUS();
  std::map<std::string, std::size_t> rows;
  for (const auto& entry : fs::directory_iterator(corpus_folder() / "piglit")) {
    for (const std::string& device : PiglitFile(Document::read(entry.path())).devices()) {
      rows[entry.path().stem()] += load_rows(entry.path(), {.device_name = device}).size();
    }
  }
  // Counted with PyYAML.
  EXPECT_THAT(rows, testing::ContainerEq(std::map<std::string, std::size_t>{{"list-traces-freedreno", 149},
                                                                            {"list-traces-llvmpipe", 43},
                                                                            {"list-traces-radv", 6},
                                                                            {"list-traces-tracie-2020", 5},
                                                                            {"map-traces-amd", 29},
                                                                            {"map-traces-freedreno", 157},
                                                                            {"map-traces-llvmpipe", 47},
                                                                            {"map-traces-zink", 30}}));
}

TEST_F(TracesYml, ARowHasTheTracesPlaceChecksumAndLabels) {
  write_file(file_,
             "traces-db: {download-url: 'file:///store/'}\n"
             "traces: {'a/b:c d.trace': {d: {checksum: abc, label: [slow, no-split]}, e: {checksum: def}}}");
  const Row row = load_rows(file_, {.device_name = "d", .db_path = "/db"}).at(0);
  EXPECT_EQ(row.case_name, "a/b:c d.trace");
  EXPECT_EQ(row.test_name, "retrace.a_b_c_d.trace." + row.driver.backend);
  EXPECT_EQ(row.trace.file, "/db/a/b:c d.trace");
  EXPECT_EQ(row.trace.download_url, "file:///store/a/b:c d.trace");
  EXPECT_EQ(row.expected.checksum, "abc");
  EXPECT_THAT(row.labels, ElementsAre("retrace", row.driver.backend, "monolith", "in-ci", "slow"));
}

TEST_F(TracesYml, PathsThatWouldCollideGetNamesOfTheirOwn) {
  const std::vector<Row> rows = load("traces: {a/b.trace: {d: }, 'a:b.trace': {d: }}");
  EXPECT_NE(rows.at(0).test_name, rows.at(1).test_name);
  EXPECT_NE(rows.at(0).folder, rows.at(1).folder);
}

TEST_F(TracesYml, FiveLabelsDropATrace) {
  for (const char* label : {"skip", "hang", "crash", "fail", "unsupported", "flakes", "broken", "timeout"}) {
    const auto rows = load(fmt::format("traces:\n  a.trace: {{d: }}\n  b.trace: {{d: {{label: [{}]}}}}", label));
    EXPECT_EQ(rows.size(), contains("flakes broken timeout", label) ? 2U : 1U) << label;
  }
}

TEST_F(TracesYml, VulkanFormatsAndZinkDevicesRunOnDirectVulkan) {
  for (const auto& [trace, device] :
       {std::pair{"a.gfxr", "gl-any"}, {"a.rdc", "vk-radv"}, {"a.trace-dxgi", "vk-radv"}}) {
    const Driver driver = piglit_driver(trace, device, {});
    EXPECT_EQ(driver.backend, kDirectVulkan);
    EXPECT_THAT(driver.environment, testing::IsEmpty());
  }
  EXPECT_THAT(piglit_driver("a.trace", "zink-a618", {}).proof.renderer_has, ElementsAre("zink"));
}

TEST_F(TracesYml, FaultsNameTheirPlace) {
  const std::pair<const char*, const char*> faults[] = {
      {"traces:\n  a.trace:\n    d: {checksun: a}", ":3: unknown key 'checksun'; the nearest known key is 'checksum'"},
      {"traces-db: {download_url: x}\ntraces:", ":1: unknown key 'download_url'"},
      {"traces-db:\ntrace: {a.trace: {d: }}", ":2: unknown key 'trace'"},
      {"traces: all", ":1: traces must be a list or a map"},
      {"traces: {'': {d: }}", ":1: a trace's path cannot be empty"},
      {"traces:\n- expectations: []", ":2: path is required"},
      {"traces:\n- path: a\n  expectations:\n  - device: d\n  - device: d", ":5: a is listed twice for the device d"},
      {"traces:\n  a.trace: {f: , e: }", "there is no device 'd'; the known ones are e, f"},
      {"traces:", "no trace is listed for any device"},
  };
  for (const auto& fault : faults) EXPECT_THAT([&] { load(fault.first); }, FailsWith(fault.second));
}

TEST_F(TracesYml, ARewriteKeepsEveryOtherByte) {
  const std::pair<const char*, const char*> edits[] = {
      {"    d:\n      checksum: abc  # abc\n", "    d:\n      checksum: NEW  # abc\n"},
      {"    d: {text: abc, 'checksum': 'abc'}", "    d: {text: abc, 'checksum': 'NEW'}"},
      {"    d:\n      checksum: >-\n        abc\n", "    d:\n      checksum: >-\n        NEW\n"},
      {"    d:\n      checksum: 0\n", "    d:\n      checksum: NEW\n"},
      {"    d:\n      checksum: \"\"\n", "    d:\n      checksum: \"NEW\"\n"},
      {"    d:\n      checksum:   # later\n", "    d:\n      checksum: NEW   # later\n"},
      {"    d:\n      checksum: ~\n", "    d:\n      checksum: NEW\n"},
      {"    d:\n      checksum:", "    d:\n      checksum: NEW"},
      {"    d:  # new\n", "    d:  # new\n      checksum: NEW\n"},
      {"    d:\n       label: [slow]\n", "    d:\n       checksum: NEW\n       label: [slow]\n"},
      {"    d: {label: [slow]}\n", "    d: {checksum: NEW, label: [slow]}\n"},
      {"    e: {checksum: &sum abc}\n    d: {checksum: *sum}", "    e: {checksum: &sum abc}\n    d: {checksum: NEW}"},
      {"    e: &e {checksum: abc}\n    d:\n      <<: *e",
       "    e: &e {checksum: abc}\n    d:\n      checksum: NEW\n      <<: *e"},
  };
  const std::string head = "%YAML 1.2\n---\ntext: größer\ntraces:\n  a.trace:\n";
  for (const auto& [before, after] : edits) EXPECT_EQ(rewritten(head + before), head + after);
  EXPECT_EQ(rewritten("traces:\r\n- path: a.trace\r\n  expectations:\r\n  - device: d\r\n"),
            "traces:\r\n- path: a.trace\r\n  expectations:\r\n  - device: d\r\n    checksum: NEW\r\n");
}

TEST_F(TracesYml, AChecksumWithoutALetterIsQuoted) {
  load("traces: {a.trace: {d: {checksum: abc}}}").at(0).expected.store_checksum("0123");
  EXPECT_EQ(read_file(file_), "traces: {a.trace: {d: {checksum: \"0123\"}}}");
}

TEST_F(TracesYml, ARewriteThatWouldChangeAnotherDeviceIsRefused) {
  for (const char* text : {"traces: {a.trace: {d: {checksum: &sum abc}, e: {checksum: *sum}}}",
                           "traces: {a.trace: {e: &both {checksum: abc}, d: *both}}"}) {
    EXPECT_THAT([&] { load(text).at(0).expected.store_checksum(kNewChecksum); }, FailsWith("an anchor shares it"));
    EXPECT_EQ(read_file(file_), text);
  }
  const Row row = load("traces: {a.trace: {d: }}").at(0);
  write_file(file_, "traces: {b.trace: {d: }}");
  EXPECT_THAT([&] { row.expected.store_checksum(kNewChecksum); }, FailsWith("no longer lists a.trace"));
}

TEST_F(TracesYml, NoRewriteIsLostAmongManyAtOnce) {
  std::string before = "traces:\n";
  std::string after = before;
  for (int i = 0; i < 16; ++i) {
    before += fmt::format("  {}.trace: {{d: {{checksum: old}}}}\n", i);
    after += fmt::format("  {0}.trace: {{d: {{checksum: new{0}}}}}\n", i);
  }
  const std::vector<Row> rows = load(before);
  parallel_for(rows.size(), 8, [&](std::size_t i) { rows[i].expected.store_checksum(fmt::format("new{}", i)); });
  EXPECT_EQ(read_file(file_), after);
}

TEST_F(TracesYml, RewritingOneOfMesasChecksumsChangesOnlyItsDigits) {
  SKIP_WITHOUT_CORPUS();
  const std::string before = read_file(corpus_folder() / "piglit/map-traces-freedreno.yml");
  const Row row = load(before, "freedreno-a630").back();
  row.expected.store_checksum(kNewChecksum);
  std::string after = read_file(file_);
  EXPECT_EQ(after.replace(after.find(kNewChecksum), 32, row.expected.checksum.value_or("")), before);
}

}  // namespace
}  // namespace retrace
