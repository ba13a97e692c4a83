#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/files.hpp"
#include "compat/manifests.hpp"
#include "compat/mobilegl/matrix.hpp"
#include "manifest/names.hpp"
#include "support/corpus.hpp"

namespace retrace {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

class Rows : public testing::Test {
 protected:
  std::vector<Row> load(const std::string& text, const LoadOptions& options = {}) {
    write_file(folder_ / "cases.yaml", text);
    return load_rows(folder_ / "cases.yaml", options);
  }

  /// A manifest with the one case "a", which has `keys` too.
  std::vector<Row> load_case(const std::string& keys, const std::string& top = "", const LoadOptions& options = {}) {
    return load("version: 1\ncases:\n- {name: a, trace_file: a.trace, golden: a.png, " + keys + "}\n" + top, options);
  }

  static Strings names_of(const std::vector<Row>& rows) {
    Strings names;
    for (const Row& row : rows) names.push_back(row.test_name);
    return names;
  }

  TemporaryFolder folder_;
};

#define EXPECT_REFUSED(statement, cause) EXPECT_THAT([&] { statement; }, FailsWith(cause))

constexpr const char* kMobileGlManifest = R"({
  "defaults": {"trace_file": "trace.trace", "width": 854, "height": 480},
  "cases": [
    {"name": "mc-1.21.4", "trace_archive": "mc.tgz", "golden": "mc.png", "target_call": 7, "verify": true, "crop_x": 1,
     "coherent_as_flush": true, "avoid_angle_llvmpipe_explicit_lod_bias": true},
    {"name": "slow", "trace_archive": "s.tgz", "golden": "s.png", "target_call": 0, "ci": false, "width": 64,
     "ci_backends": ["DirectVulkan"], "timeout_seconds": 1800}]})";

TEST_F(Rows, AMobileGlManifestKeepsItsMeaning) {
  const auto rows = load(kMobileGlManifest);
  ASSERT_THAT(names_of(rows), ElementsAre("retrace.mc-1.21.4.DirectGLES", "retrace.mc-1.21.4.DirectGLES.verify",
                                          "retrace.mc-1.21.4.DirectGLES.inproc", "retrace.mc-1.21.4.DirectGLES.spawn",
                                          "retrace.mc-1.21.4.DirectVulkan", "retrace.mc-1.21.4.DirectVulkan.verify",
                                          "retrace.mc-1.21.4.DirectVulkan.inproc",
                                          "retrace.mc-1.21.4.DirectVulkan.spawn", "retrace.slow.DirectVulkan"));
  EXPECT_EQ(rows[0].trace.file, folder_ / "fixtures/mc.tgz");
  EXPECT_EQ(rows[0].trace.member, "trace.trace");
  EXPECT_EQ(rows[0].expected.golden, folder_ / "fixtures/mc.png");
  EXPECT_EQ(rows[0].expected.gate,
            (Gate{.metric = Metric::global, .crop = {.x = 1}, .local_check = {.enabled = false}}));
  EXPECT_EQ(rows[0].timeout_seconds, 900);
  EXPECT_EQ(rows[3].folder, "mc-1.21.4/DirectGLES.spawn");
  EXPECT_THAT(rows[3].labels, ElementsAre("retrace", "DirectGLES", "spawn", "in-ci", "split"));
  EXPECT_THAT(rows[8].labels, ElementsAre("retrace", "DirectVulkan", "monolith"));
  EXPECT_EQ(std::tuple(rows[8].spec.width, rows[8].spec.height, rows[8].spec.target_call),
            std::tuple(64, 480, CallNumber{0}));
}

TEST_F(Rows, VersionOneNeedsThreeKeys) {
  const auto rows = load_case("");
  ASSERT_THAT(names_of(rows), ElementsAre("retrace.a.DirectGLES", "retrace.a.DirectVulkan"));
  EXPECT_EQ(rows[0].trace.file, folder_ / "a.trace");
  EXPECT_THAT(rows[0].trace.member, IsEmpty());
  EXPECT_EQ(rows[0].spec.target_call, std::nullopt);
  EXPECT_EQ(rows[0].expected.gate, Gate());
}

TEST_F(Rows, TheFurtherKeysReachTheRow) {
  const auto rows = load_case(
      "ssim_metric: global, ssim_threshold: '0.5', target_call: '0000000010', labels: [slow, a b], snapshot_from: "
      "window,"
      "fast_forward: true, local_check: {tolerance: 3}, ignore: [[1, 2, 3, 4], {x: 5, y: 6, width: 7, height: 8}],"
      "replayer: apitrace, download_url: 'https://example.org/db/', env: {B: 2, C: null, D: '{manifest}/icd.json'},"
      "backend_overrides: {DirectVulkan: {local_check: false, ignore: [], env: {B: 3}}}, sha256: " +
          std::string(64, 'A'),
      "defaults: {env: {A: 1, B: 1}}");
  const Row& row = rows[0];
  EXPECT_EQ(row.expected.gate, (Gate{Metric::global, 0.5, {}, {.tolerance = 3}, {{1, 2, 3, 4}, {5, 6, 7, 8}}}));
  EXPECT_EQ(row.spec.target_call, 10);
  EXPECT_THAT(row.labels, ElementsAre("retrace", "DirectGLES", "monolith", "in-ci", "slow", "a b"));
  EXPECT_TRUE(row.spec.snapshot_window && row.fast_forward);
  EXPECT_EQ(row.spec.replayer, "apitrace");
  EXPECT_EQ(row.trace.download_url, "https://example.org/db/a.trace");
  EXPECT_EQ(row.trace.sha256, std::string(64, 'a'));
  EXPECT_THAT(row.driver.environment, testing::IsSupersetOf(Environment{
                                          {"A", "1"}, {"B", "2"}, {"C", std::nullopt}, {"D", folder_ / "icd.json"}}));
  EXPECT_FALSE(rows[1].expected.gate.local_check.enabled);
  EXPECT_THAT(rows[1].expected.gate.ignore, IsEmpty());
  EXPECT_EQ(rows[1].driver.environment.at("B"), "3");
}

TEST_F(Rows, PathsStartAtTheirRoots) {
  fs::create_directories(folder_ / "elsewhere/traces");
  fs::create_directory_symlink(folder_ / "elsewhere/traces", folder_ / "link");
  const Row row = load_case(R"(trace_archive: '..\my é\.\a.tgz', alternate_golden: /other/b.png)",
                            "fixture_root: link/\ngolden_root: missing/../goldens")[0];
  EXPECT_EQ(row.trace.file, fs::canonical(folder_.path()) / "elsewhere/my é/a.tgz");
  EXPECT_EQ(row.expected.golden, folder_ / "goldens/a.png");
  EXPECT_EQ(row.expected.alternate_golden, "/other/b.png");
  EXPECT_THAT(Manifest::read(row.manifest).named_files(),
              testing::UnorderedElementsAre(row.trace.file, row.expected.golden, row.expected.alternate_golden));
}

TEST_F(Rows, AnOverrideReplacesBothGoldensAndMakesTheOthersForeign) {
  auto rows = load_case("alternate_golden: b.png, backend_overrides: {DirectGLES: {golden: own.png}}");
  EXPECT_EQ(rows[0].expected.golden, folder_ / "own.png");
  EXPECT_THAT(rows[0].expected.alternate_golden.native(), IsEmpty());
  EXPECT_TRUE(rows[0].expected.is_override);
  ASSERT_EQ(rows[0].expected.foreign_goldens.size(), 2);
  EXPECT_EQ(rows[0].expected.foreign_goldens[1].file, folder_ / "b.png");
  EXPECT_EQ(rows[0].expected.foreign_goldens[1].backend, "DirectVulkan");
  ASSERT_EQ(rows[1].expected.foreign_goldens.size(), 1);
  EXPECT_EQ(rows[1].expected.owner, "DirectVulkan");

  rows = load_case("alternate_golden: b.png, backend_overrides: {DirectVulkan: {ssim_threshold: 0.9}}");
  EXPECT_EQ(rows[1].expected.alternate_golden, folder_ / "b.png");
  EXPECT_EQ(rows[1].expected.gate.threshold, 0.9);
  EXPECT_EQ(rows[1].expected.owner, "DirectGLES");
  EXPECT_FALSE(rows[1].expected.is_override);
  EXPECT_THAT(rows[1].expected.foreign_goldens, IsEmpty());
}

TEST_F(Rows, FailuresAndMessagesArePerBackend) {
  const auto rows = load_case(
      "verify: true, expected_failure: {DirectVulkan: bug 1, DirectGLES.verify: bug 2},"
      "known_messages: {DirectVulkan: [{match: two, reason: why}]}",
      "defaults: {known_messages: {DirectVulkan: [{match: one, reason: why}]}}");
  Strings reasons;
  for (const Row& row : rows) reasons.push_back(row.expected.expected_failure);
  EXPECT_THAT(reasons, ElementsAre("", "bug 2", "bug 1", "bug 1"));
  EXPECT_THAT(rows[1].driver.known_messages, IsEmpty());
  EXPECT_THAT(rows[3].driver.known_messages,
              ElementsAre(testing::Field(&KnownMessage::match, "one"), testing::Field(&KnownMessage::match, "two")));
}

TEST_F(Rows, BadValuesAreRefusedWithTheirLine) {
  for (const auto& bad : std::vector<std::pair<std::string, std::string>>{
           {"ssim_treshold: 1", "unknown key 'ssim_treshold'; the nearest known key is 'ssim_threshold'"},
           {"ssim_threshold: 99", "ssim_threshold must be a number from 0 to 1, not '99'"},
           {"ssim_threshold: .nan", "ssim_threshold must be a number"},
           {"crop_x: -1", "crop_x must be a whole number from 0"},
           {"timeout_seconds: 0", "timeout_seconds must be a number"},
           {"ssim_metric: mean", "ssim_metric must be windowed or global"},
           {"labels: [no-split]", "the label 'no-split' holds the built-in label 'split'"},
           {"labels: [shard-1-of-2]", "the label 'shard-1-of-2' holds the built-in label"},
           {"labels: ['a;b']", "the label 'a;b' holds ';'"},
           {"lanes: [fast]", "unknown lane 'fast'; the known ones are monolith, verify, inproc, spawn"},
           {"expected_failure: true", "expected_failure must be a reason"},
           {"expected_failure: {DirectGLES: ''}", "DirectGLES must be a reason"},
           {"expected_failure: {DirectGLES.spawn: why}", "expected_failure names the lane spawn"},
           {"known_messages: {DirectGLES: [{match: x}]}", "reason is required"},
           {"known_messages: {Zink: []}", "unknown backend 'Zink'"},
           {"local_check: {tolerence: 1}", "unknown key 'tolerence'; the nearest known key is 'tolerance'"},
           {"ignore: [[1, 2, 0, 4]]", "this value must be a whole number from 1"},
           {"env: {'A=B': 1}", "'A=B' cannot be the name"},
           {"download_url: example.org/a", "download_url must be a URL"},
           {"sha256: abc", "sha256 must be 64 hexadecimal digits"},
       }) {
    EXPECT_REFUSED(load_case(bad.first), "cases.yaml:3: " + bad.second);
  }
  EXPECT_REFUSED(load("version: 2\ncases: []"), "cases.yaml:1: version must be 1");
  EXPECT_REFUSED(load("version: 1\ncase: []"), "cases.yaml:2: unknown key 'case'; the nearest known key is 'cases'");
  EXPECT_REFUSED(load("version: 1\ncases: []"), "has no cases");
  EXPECT_REFUSED(load("fixture_root: x"), "add `version: 1`");
  EXPECT_REFUSED(load("cases: [{name: a, trace_file: t, golden: g, trace_archive: t}]"),
                 "target_call is required for a");
}

TEST_F(Rows, AFormatRunsWhereItCan) {
  const auto with_trace = [&](const std::string& keys) {
    return names_of(load("version: 1\ncases: [{name: a, golden: a.png, trace_file: " + keys + "}]"));
  };
  EXPECT_THAT(with_trace("cube.GFXR"), ElementsAre("retrace.a.DirectVulkan"));
  EXPECT_EQ(with_trace("a.unheard-of, split: true").size(), 6);
  EXPECT_REFUSED(with_trace("a.gfxr, ci_backends: [DirectGLES]"), "cannot run on DirectGLES");
  EXPECT_REFUSED(with_trace("a.rdc, split: true"), "cannot run in the inproc lane");
}

TEST_F(Rows, FoldersStayInsideTheOutputAndApart) {
  std::string text = "version: 1\ndefaults: {trace_file: t, golden: g, ci_backends: [DirectGLES]}\ncases:\n";
  const std::string long_name(300, 'x');
  for (const std::string& name : Strings{"a_b", "a/b", "..", "../../up", "/etc", "é x", long_name, long_name + "y"}) {
    text += "- name: '" + name + "'\n";
  }
  const auto rows = load(text);
  std::set<fs::path> folders;
  for (const Row& row : rows) {
    EXPECT_EQ(row.test_name, "retrace." + row.case_name + ".DirectGLES");
    EXPECT_EQ(std::distance(row.folder.begin(), row.folder.end()), 2) << row.folder;
    EXPECT_EQ(("out" / row.folder).lexically_normal(), "out" / row.folder);
    EXPECT_LT(row.folder.native().size(), 255);
    folders.insert(row.folder);
  }
  EXPECT_EQ(folders.size(), rows.size());
  EXPECT_EQ(rows[0].folder, "a_b/DirectGLES");
  EXPECT_EQ(rows[5].folder, "é x/DirectGLES");
  EXPECT_EQ(folder_names({"a:b", "a=b"}, portable_name)[0], folder_names({"a=b", "c", "a:b"}, portable_name)[2]);
}

TEST_F(Rows, AManifestDefinesBackendsAndLanes) {
  const std::string top = R"(
software_drivers: true
backends:
  softpipe: {extends: DirectGLES, env: {GALLIUM_DRIVER: softpipe}, proof: {renderer_has: softpipe}}
  mine: {library: [lib/libEGL.so, libGLESv2.so.2], vulkan: true, device: 1}
lanes:
  served:
    extends: verify
    env: {CLIENT: 1}
    helper: {command: [./server, --socket, '{logs}/s'], socket: '{logs}/s', env: {SERVER: 1}}
    proof: {log_has: [connected]}
)";
  const auto rows = load_case("ci_backends: [softpipe, mine, DirectVulkan], lanes: [served], env: {CASE: 1}", top);
  ASSERT_EQ(rows.size(), 6);
  EXPECT_EQ(rows[1].test_name, "retrace.a.softpipe.served");
  const Driver& served = rows[1].driver;
  EXPECT_EQ(served.environment.at("GALLIUM_DRIVER"), "softpipe");
  EXPECT_THAT(served.proof.renderer_has, Contains("softpipe"));
  EXPECT_THAT(served.proof.renderer_lacks, Contains("zink"));
  EXPECT_THAT(served.proof.log_has, ElementsAre("connected"));
  EXPECT_TRUE(served.verify);
  EXPECT_EQ(fs::path(served.helper->command[0]).lexically_normal(), folder_ / "server");
  EXPECT_THAT(served.helper->environment,
              testing::IsSupersetOf(Environment{{"GALLIUM_DRIVER", "softpipe"}, {"CASE", "1"}, {"SERVER", "1"}}));
  EXPECT_FALSE(served.helper->environment.contains("CLIENT"));
  EXPECT_EQ(rows[2].driver.egl_library, folder_ / "lib/libEGL.so");
  EXPECT_EQ(rows[2].driver.gl_library, "libGLESv2.so.2");
  EXPECT_EQ(rows[4].driver.device, "llvmpipe");

  const Driver chosen =
      load_case("ci_backends: [mine]", top, {.driver = {.libraries = {"/x.so"}, .device = "2"}})[0].driver;
  EXPECT_EQ(std::tuple(chosen.egl_library, chosen.gl_library, chosen.device), std::tuple("/x.so", "", "2"));
  EXPECT_REFUSED(load_case("labels: [not-served]", top), "holds the built-in label 'served'");
  EXPECT_REFUSED(load_case("", "backends: {DirectGLES2: {}}"), "holds the built-in label 'DirectGLES'");
  EXPECT_REFUSED(load_case("", "backends: {../x: {}}"), "cannot be a name");
  EXPECT_REFUSED(load_case("", "backends: {x: {extends: x}}"), "unknown backend 'x'");
  EXPECT_REFUSED(load_case("", "backends: {x: {}}\nlanes: {x: {}}"), "already the name of a backend");
  EXPECT_REFUSED(load_case("", "lanes: {spawn: {extends: verify}}"), "spawn is built in");
}

TEST_F(Rows, OtherPresetsTakeThePlaceOfMesas) {
  const Presets presets{
      .backends = {{kDirectGles, {}}, {kDirectVulkan, {.libraries = {"/opt/libLayer.so"}}}},
      .lanes = {{kMonolith, {}}, {kVerify, {}}, {kInproc, {}}, {kSpawn, {.proof = {.log_has = {"up"}}}}},
      .for_coherent_maps = {{"COHERENT", "1"}},
      .for_angle_lod_bias = {{"BIAS", "1"}}};
  const auto rows = load(kMobileGlManifest, {.driver = {.presets = presets}});
  const Driver& spawn = rows[7].driver;
  EXPECT_EQ(spawn.egl_library, "/opt/libLayer.so");
  EXPECT_EQ(spawn.environment, presets.for_coherent_maps);
  EXPECT_EQ(spawn.angle_environment, presets.for_angle_lod_bias);
  EXPECT_FALSE(spawn.helper);
  EXPECT_THAT(spawn.proof.log_has, ElementsAre("up"));
  EXPECT_FALSE(rows[8].driver.environment.contains("COHERENT"));
  EXPECT_FALSE(load(kMobileGlManifest)[0].driver.environment.contains("COHERENT"));
  EXPECT_REFUSED(preset_driver("Metal", kMonolith, {}), "the known ones are DirectGLES, DirectVulkan");
  EXPECT_REFUSED(preset_driver(kDirectGles, kMonolith, {{"a", "b", "c"}}), "--library takes one file, or two");
}

TEST_F(Rows, SelectionNeverComesOutEmpty) {
  const auto rows = load(kMobileGlManifest);
  EXPECT_THAT(
      names_of(select_rows(rows, {.cases = {"mc-*", "slow"}, .backends = {kDirectVulkan}, .lanes = {kMonolith}})),
      ElementsAre("retrace.mc-1.21.4.DirectVulkan", "retrace.slow.DirectVulkan"));
  EXPECT_EQ(select_rows(rows, {.labels = {"split", kDirectGles}}).size(), 2);
  EXPECT_REFUSED(select_rows(rows, {.cases = {"slow", "slwo"}}), "--case slwo selects no row");
  EXPECT_REFUSED(select_rows(rows, {.cases = {"slow"}, .lanes = {kSpawn}}), "--case slow --lane spawn");
  EXPECT_REFUSED(select_rows(rows, {.shard = Shard{1, 10}}), "10 shards are more than the 9 rows");
}

TEST_F(Rows, HintsBecomeCostsAndPackTheShards) {
  write_file(folder_ / kDurationHintsName, R"({"linux": {"seconds": {"slow": {"DirectVulkan": {"monolith": 1000}},
      "mc-1.21.4": {"DirectVulkan": {"monolith": 10}, "DirectGLES": {"spawn": 2}}}}})");
  const auto rows = load(kMobileGlManifest);
  EXPECT_EQ(std::tuple(rows[8].cost, rows[3].cost, rows[0].cost), std::tuple(1000, 2, 10));
  EXPECT_THAT(names_of(select_rows(rows, {.shard = Shard{1, 2}})), ElementsAre("retrace.slow.DirectVulkan"));
  EXPECT_REFUSED(load(kMobileGlManifest, {.duration_hints = folder_ / "none.json"}), "no such hints file");
}

TEST_F(Rows, AMatrixRowGivesItsRowsAlsoInALaneThatTheCaseLacks) {
  const auto rows_for = [&](const char* json) {
    return names_of(load(kMobileGlManifest, {.matrix_row = parse_matrix_row(json)}));
  };
  EXPECT_THAT(rows_for(R"({"backend":"DirectVulkan","lane":"inproc-acceptance","transport":"inproc","shard":1,
                           "shards":1,"names":["mc-1.21.4","slow"],"seconds":60})"),
              ElementsAre("retrace.mc-1.21.4.DirectVulkan.inproc", "retrace.slow.DirectVulkan.inproc"));
  EXPECT_THAT(rows_for(R"({"backend":{"name":"DirectVulkan","gpu":"lavapipe"},"case":{"name":"slow"}})"),
              ElementsAre("retrace.slow.DirectVulkan"));
  EXPECT_REFUSED(rows_for(R"({"backend":"DirectGLES","case":"slow"})"), "no case slow runs on DirectGLES");
  EXPECT_REFUSED(rows_for(R"({"include":[]})"), "--matrix-row:1: backend is required");
}

template <class Property>
void expect_always(Property property) {
  const auto result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), rc::detail::TestParams{.seed = 1});
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
}

TEST(Shards, NoneIsEmptyOrFarFromTheOthersAndTheLayoutRepeats) {
  expect_always([] {
    std::vector<Row> rows(*rc::gen::inRange(1, 60));
    for (Row& row : rows) row.cost = *rc::gen::inRange(0, 500);
    const int count = *rc::gen::inRange<int>(1, static_cast<int>(rows.size()) + 1);
    const std::vector<int> shards = assign_shards(rows, count);
    RC_ASSERT(shards == assign_shards(rows, count));
    RC_ASSERT(std::set(shards.begin(), shards.end()).size() == static_cast<std::size_t>(count));
    std::vector<double> loads(count);
    for (std::size_t i = 0; i < rows.size(); ++i) loads.at(shards[i] - 1) += rows[i].cost;
    RC_ASSERT(std::ranges::max(loads) - std::ranges::min(loads) <= std::ranges::max(rows, {}, &Row::cost).cost + 1);
  });
}

TEST(Shards, AShardMatrixLosesAndDoublesNoJob) {
  expect_always([] {
    std::vector<Case> cases(*rc::gen::inRange(1, 40));
    CaseList list;
    DurationHints::Table table;
    for (Case& one : cases) {
      one.name = std::to_string(list.size());
      one.backends = *rc::gen::element(Strings{kDirectGles}, Strings{kDirectVulkan, kDirectGles});
      if (*rc::gen::arbitrary<bool>()) table[{one.name, kDirectGles, kInproc}] = *rc::gen::inRange(1, 2000) / 2.0;
      list.push_back(&one);
    }
    const ShardLayout layout{
        *rc::gen::element(ShardLayout::Rule::shards_per_cell, ShardLayout::Rule::seconds_per_shard),
        *rc::gen::inRange(1, 300)};
    const std::vector<Job> jobs = transport_jobs(list, true);
    const auto shards = shard_jobs(jobs, DurationHints(table), kMonolith, layout);
    std::multiset<Job> replayed;
    for (const ShardJob& shard : shards) {
      for (const Case* one : shard.cases) replayed.insert({one, shard.cell});
    }
    RC_ASSERT(std::ranges::equal(replayed, std::multiset(jobs.begin(), jobs.end())));
    RC_ASSERT(std::ranges::equal(shards, shard_jobs(jobs, DurationHints(table), kMonolith, layout)));
  });
}

}  // namespace
}  // namespace retrace
