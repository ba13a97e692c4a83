// The trace suite: one parameterized GoogleTest over the rows of a manifest.
#include <gtest/gtest.h>

#include <map>

#include "base/file_stamp.hpp"
#include "base/files.hpp"
#include "cli/commands.hpp"
#include "cli/ctest_excerpts.hpp"
#include "cli/run_options.hpp"
#include "cli/shared_options.hpp"
#include "compat/manifests.hpp"
#include "report/live_progress.hpp"
#include "suite/discovery.hpp"

namespace retrace {
namespace {

constexpr const char* kTestPrefix = "retrace/Replay.MatchesGolden/";

/// The rows that GoogleTest's filter and sharding leave, and their results.
class TestRun : public testing::Environment {
 public:
  TestRun(Suite& suite, Strings names) : suite_(suite), names_(std::move(names)) {}

  const Strings& names() const { return names_; }
  const std::vector<Result>& results() const { return results_; }

  void SetUp() override {
    const std::vector<Row> rows = selected_rows();
    suite_.start(rows, GTEST_FLAG_GET(filter));
    progress_.emplace(rows, stdout);
    if (!suite_.options().update) return;
    // Goldens are written before any row is held against them, whatever order the tests come in.
    for (const Row& row : rows) {
      if (suite_.writers().writes_any(row)) early_results_[row.test_name] = suite_.run_row(row, *progress_);
    }
  }

  const Result& result_of(std::size_t index) {
    const Row& row = suite_.rows()[index];
    auto early = early_results_.extract(row.test_name);
    return results_.emplace_back(early ? std::move(early.mapped()) : suite_.run_row(row, progress_.value()));
  }

  void TearDown() override {
    if (!suite_.options().update) return;
    const std::string notice = notice_of_changes(results_);
    fmt::print("{}{}{}", notice, notice.empty() ? "" : "\n", table_of_changes(results_));
  }

 private:
  std::vector<Row> selected_rows() const {
    std::map<std::string, bool> should_run;
    const testing::TestSuite& tests = *testing::UnitTest::GetInstance()->GetTestSuite(0);
    for (int i = 0; i < tests.total_test_count(); ++i) {
      should_run[fmt::format("{}.{}", tests.name(), tests.GetTestInfo(i)->name())] = tests.GetTestInfo(i)->should_run();
    }
    std::vector<Row> rows;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (should_run.at(kTestPrefix + names_[i])) rows.push_back(suite_.rows()[i]);
    }
    return rows;
  }

  Suite& suite_;
  Strings names_;
  std::optional<LiveProgress> progress_;
  std::map<std::string, Result> early_results_;
  std::vector<Result> results_;
};

/// GoogleTest's macros can reach their parameters only through a name at file scope. GoogleTest owns the object.
TestRun* test_run = nullptr;

class Replay : public testing::TestWithParam<std::size_t> {};

TEST_P(Replay, MatchesGolden) {
  const Result& result = test_run->result_of(GetParam());
  RecordProperty("row_status", std::string(name_of(result.status)));
  RecordProperty("renderer", result.driver.renderer);
  RecordProperty("driver_version", result.driver.version);
  if (result.ssim) RecordProperty("ssim", score_text(*result.ssim));
  for (const TargetResult& target : result.targets) {
    if (target.ssim) RecordProperty(fmt::format("ssim_at_{}", target.call.value_or(0)), score_text(*target.ssim));
  }
  if (result.status == Status::skip) GTEST_SKIP() << result.message;
  if (!counts_as_passed(result.status)) FAIL() << describe(result);
}

INSTANTIATE_TEST_SUITE_P(retrace, Replay, testing::Range<std::size_t>(0, test_run->names().size()),
                         [](const auto& parameter) { return test_run->names()[parameter.param]; });

struct Request {
  std::optional<fs::path> manifest;
  RunArguments arguments;
  std::optional<Shard> shard;
  bool list_for_ctest = false;
  bool marks_for_ctest = false;
  fs::path excerpts_to_write;
  std::string excerpt;
  CTestOptions ctest{.test_prefix = kTestPrefix};
  std::vector<char*> gtest_words;
};

fs::path own_manifest() {
  fs::path manifest = (program_folder() / RETRACE_OWN_MANIFEST).lexically_normal();
  std::error_code ignored;
  if (!fs::is_regular_file(manifest, ignored)) fail("--manifest is required outside retrace's own build folder");
  return manifest;
}

Shard googletest_shard() {
  const auto number = [](const char* name) { return parse_integer(environment_variable(name).value_or("")); };
  const auto count = number("GTEST_TOTAL_SHARDS");
  return count ? Shard{static_cast<int>(number("GTEST_SHARD_INDEX").value_or(0)) + 1, static_cast<int>(*count)}
               : Shard();
}

/// For cmake/RetraceSkipGuard.cmake.
void leave_mark(const std::vector<Result>& results) {
  const std::optional<std::string> marks = environment_variable("RETRACE_CTEST_MARKS");
  if (!marks) return;
  for (const Result& result : results) write_file(*marks + (result.status == Status::skip ? ".skipped" : ".ran"), "");
}

int run_tests(Request& request) {
  const fs::path manifest = request.manifest ? *request.manifest : own_manifest();
  RunOptions options = request.arguments.resolve();
  options.shard = request.shard.value_or(googletest_shard());
  const std::string stamp = file_stamp(manifest);
  std::optional<NamedRows> excerpt = load_excerpt(request.excerpt, manifest, options.load);
  Suite suite(excerpt ? std::move(excerpt->rows) : load_rows(manifest, options.load), options);
  if (request.list_for_ctest) {
    if (!request.excerpts_to_write.empty())
      request.ctest.excerpts = write_excerpts(request.excerpts_to_write, suite, stamp);
    fmt::print("{}", ctest_script(suite, request.ctest));
    return kExitPassed;
  }

  test_run = static_cast<TestRun*>(testing::AddGlobalTestEnvironment(
      new TestRun(suite, excerpt ? excerpt->parameter_names : parameter_names(suite.rows()))));
  int count = static_cast<int>(request.gtest_words.size());
  request.gtest_words.push_back(nullptr);
  testing::InitGoogleTest(&count, request.gtest_words.data());
  if (count > 1) {
    if (std::string_view(request.gtest_words[1]) == "--gtest_help") return kExitPassed;
    fail("{} is not an option of GoogleTest", request.gtest_words[1]);
  }
  const int status = RUN_ALL_TESTS();
  if (test_run->results().empty() && !GTEST_FLAG_GET(list_tests)) {
    fail("no test ran: the filter '{}'{} selects none of the {} rows of {}", GTEST_FLAG_GET(filter),
         environment_variable("GTEST_TOTAL_SHARDS") ? ", in this shard," : "", suite.rows().size(), manifest);
  }
  if (request.marks_for_ctest) leave_mark(test_run->results());
  if (status != 0) return kExitFailed;
  return test_run->results().empty() || is_green(test_run->results()) ? kExitPassed : kExitAllSkipped;
}

int run_test_program(int argc, char** argv) {
  Request request{.gtest_words = {argv[0]}};
  std::vector<char*> our_words = {argv[0]};
  for (int i = 1; i < argc; ++i) {
    (std::string_view(argv[i]).starts_with("--gtest_") ? request.gtest_words : our_words).push_back(argv[i]);
  }
  Command program{.name = "retrace_tests",
                  .summary = "Run each row of a manifest as a GoogleTest; --gtest_help lists GoogleTest's own options",
                  .examples = {"retrace_tests --manifest cases.yaml --gtest_filter='*menu*'",
                               "retrace_tests --manifest cases.yaml --update-goldens"},
                  .run = [&] { return run_tests(request); }};
  program.option("--manifest", "FILE", request.manifest, "The cases (in retrace's own build: fixtures/cases.yaml)");
  request.arguments.add_to(program);
  program.flag("--ctest-script", request.list_for_ctest, "Print the tests for retrace_discover_cases(), and run none");
  program.option("--ctest-shards", "N", request.ctest.shards, "With --ctest-script: label each test with its shard");
  program.option("--ctest-shard", "I/N", request.shard, "Record that CTest runs these rows as part of this shard");
  program.flag("--ctest-mark", request.marks_for_ctest, "Tell the end of CTest's run whether these rows were skipped");
  program.option("--ctest-label", "LABEL", request.ctest.labels, "With --ctest-script: one more label for every test");
  program.option("--ctest-excerpts", "FILE", request.excerpts_to_write,
                 "With --ctest-script: keep each test's part of the manifest here");
  program.option("--ctest-excerpt", "ADDRESS", request.excerpt, "Load only this part, unless the manifest has changed");
  return run_command_line(program, RETRACE_VERSION, static_cast<int>(our_words.size()), our_words.data());
}

}  // namespace
}  // namespace retrace

int main(int argc, char** argv) { return retrace::run_test_program(argc, argv); }
