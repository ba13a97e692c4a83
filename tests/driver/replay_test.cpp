#include "driver/replay.hpp"

#include <atomic>
#include <cmath>
#include <thread>

#include "driver/driver_run.hpp"
#include "driver/profile.hpp"
#include "driver/replayer.hpp"
#include "driver/session.hpp"
#include "driver/vulkan.hpp"
#include "support/corpus.hpp"

namespace retrace {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Outcome = Replay::Outcome;
using Calls = std::vector<CallNumber>;

/// A format whose last frame is call 7. It draws calls up to 9, after a step that the test chooses.
class FakeReplayer : public Replayer {
 public:
  explicit FakeReplayer(std::function<void(Session&)> step) : step_(std::move(step)) {}

  Traits traits() const override { return {.name = "fake", .extension = ".fake"}; }
  std::optional<CallNumber> last_frame(Session&) const override { return 7; }
  void take_pictures(Session& session, const Calls& calls) const override {
    step_(session);
    for (const CallNumber call : calls) {
      if (call <= 9) session.result().pictures[call] = Image::blank(1, 1);
    }
  }

 private:
  std::function<void(Session&)> step_;
};

class FakeFormat : public testing::Test {
 protected:
  FakeFormat() { write_file(job.task.trace, "fake"); }

  static Replayers with_fake(const std::function<void(Session&)>& step) {
    Replayers replayers = Replayers::built_in();
    replayers.add(std::make_unique<FakeReplayer>(step));
    return replayers;
  }
  Replay replay_with(const std::function<void(Session&)>& step = [](Session&) {}) const {
    return replay(job, with_fake(step));
  }
  Replay replay_script(const std::string& script) const {
    return replay_with([&](Session& session) { session.run_tool({.command = {"sh", "-c", script}}, ""); });
  }
  void serve() {
    constexpr const char* kServer =
        "import socket, sys\ns = socket.socket(socket.AF_UNIX)\ns.bind('socket')\ns.listen()\nwhile 1: s.accept()";
    job.driver.helper = {.command = {"env", "-C", folder.path(), "/usr/bin/python3", "-c", kServer},
                         .socket = folder / "socket"};
  }

  TemporaryFolder folder;
  ReplayJob job{.task = {.trace = folder / "game.FAKE"}, .driver = {.backend = "Plain"}};
};

TEST_F(FakeFormat, IsFoundByExtensionOrNameInItsOwnRegistryOnly) {
  const Replayers replayers = with_fake({});
  EXPECT_EQ(replayers.find("a.fake").traits().name, "fake");
  EXPECT_EQ(replayers.find("a.trace").traits().name, "retrace");
  EXPECT_EQ(replayers.find("a.trace", "fake").traits().name, "fake");
  EXPECT_THAT([&] { replayers.find("a.trace", "other"); }, FailsWith("no replayer 'other'; the known ones are"));
  EXPECT_THAT([&] { replayers.find("a.mp4"); }, FailsWith("the known extensions are .fake, "));
  EXPECT_THAT(replay(job).message, HasSubstr("no replayer reads .fake files"));
}

TEST_F(FakeFormat, GivesTheLastFrameOrEachCall) {
  EXPECT_THAT(replay_with().pictures, ElementsAre(testing::Key(7)));
  job.task.calls = {5, 2, 5};
  const Replay result = replay_with();
  EXPECT_EQ(result.outcome, Outcome::done);
  EXPECT_THAT(result.pictures, ElementsAre(testing::Key(2), testing::Key(5)));
}

TEST_F(FakeFormat, FailsWithoutAPicture) {
  job.task.calls = {2, 10};
  const Replay result = replay_with();
  EXPECT_EQ(result.outcome, Outcome::error);
  EXPECT_THAT(result.message, HasSubstr("call 10: the replay ended without a picture"));
}

TEST_F(FakeFormat, SupervisesTools) {
  const Replay failed = replay_script("echo no luck; exit 3");
  EXPECT_EQ(failed.outcome, Outcome::error);
  EXPECT_EQ(failed.message, "sh exited with status 3\n  no luck");
  EXPECT_EQ(replay_script("kill -KILL $$").outcome, Outcome::crash);
  const auto absent = [](Session& session) { session.run_tool({.command = {"no-such-tool"}}, "install it"); };
  EXPECT_EQ(replay_with(absent).message, "no-such-tool is missing; install it");
  job.timeout = Seconds(0.01);
  EXPECT_EQ(replay_script("sleep 1000").outcome, Outcome::timeout);
}

TEST_F(FakeFormat, ProofSeesWhatTheShortenedLogLeavesOut) {
  job.driver.proof.log_lacks = {"Fatal{"};
  const Replay result = replay_script("seq 400000; printf 'Fatal%s\\n' '{x}'; seq 400000");
  EXPECT_EQ(result.message, "the driver's log holds 'Fatal{': Fatal{x}");
  EXPECT_THAT(result.log, testing::AllOf(testing::EndsWith("\n400000\n"), testing::Not(HasSubstr("Fatal"))));
}

TEST_F(FakeFormat, CannotPassALaneThatItDoesNotProve) {
  job.driver.verify = true;
  EXPECT_THAT(replay_with().message, HasSubstr("does not check for errors"));
  job.driver.verify = false;
  serve();
  EXPECT_THAT(replay_with().message, HasSubstr("nothing shows that the replayer used the helper"));
}

TEST_F(FakeFormat, FailsWhereTheHelperNoLongerListens) {
  serve();
  const Replay result = replay_with([&](Session& session) {
    session.driver().prove_renderer({"any"});
    fs::remove(folder / "socket");
  });
  EXPECT_THAT(result.message, HasSubstr("no longer listens"));
}

TEST_F(FakeFormat, WaitingForATurnDoesNotCountAgainstTheTimeLimit) {
  serve();
  std::optional<FileLock> other_run(folder.path());
  std::atomic<std::chrono::steady_clock::time_point> released;
  const std::jthread release([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    released = std::chrono::steady_clock::now();
    other_run.reset();
  });
  const Replay result = replay_with([&](Session& session) {
    const Seconds counted = session.deadline().elapsed();
    ASSERT_NE(released.load(), std::chrono::steady_clock::time_point());
    EXPECT_LE(counted, std::chrono::steady_clock::now() - released.load());
    session.driver().prove_renderer({"any"});
  });
  EXPECT_EQ(result.outcome, Outcome::done) << result.message;
}

TEST_F(FakeFormat, ProfileInterleavesTwoDriversAndDropsTheWarmUps) {
  std::string order;
  const Replayers replayers = with_fake([&](Session& session) {
    order += session.job().driver.backend;
    const double frame = order.size() <= 2 ? 50 : order.back() == 'A' ? 1 : 3;
    session.result().report.frame_seconds = {100, frame, frame};
  });
  const FrameProfile result = profile({job, {{"A"}, {"B"}}, 3, 1, 2}, replayers);
  EXPECT_EQ(order, "BAABBAAB");
  EXPECT_THAT(result.drivers[1].frames, ElementsAre(100, 3, 3));
  EXPECT_DOUBLE_EQ(result.drivers[0].summary.p95, 1);
  EXPECT_DOUBLE_EQ(result.ratio.value_or(Ratio()).value, 3);
  EXPECT_THAT([&] { profile({job, {{"A"}}}, with_fake([](Session&) {})); }, FailsWith("no frame was timed"));
}

TEST(Statistics, RatioHasStudentsInterval) {
  // The logarithms are 0 and 1 in equal numbers. The quantiles of t are those of the printed tables.
  for (const auto& [pairs, quantile] : {std::pair{2, 12.706}, {4, 3.182}, {6, 2.571}, {10, 2.262}, {30, 2.045}}) {
    const std::vector<double> first(pairs, 2);
    std::vector<double> second = first;
    std::fill_n(second.begin(), pairs / 2, 2 * std::exp(1));
    const Ratio ratio = paired_ratio(first, second);
    const double margin = quantile * 0.5 / std::sqrt(pairs - 1);
    EXPECT_NEAR(std::log(ratio.value), 0.5, 1e-9);
    EXPECT_NEAR(std::log(ratio.low), 0.5 - margin, 1e-3);
    EXPECT_NEAR(std::log(ratio.high), 0.5 + margin, 1e-3);
  }
}

TEST(Vulkan, ChoosesAmongSeveralDevices) {
  const VulkanFacts vulkan{.devices = {{"AMD Radeon RX 6600 (RADV NAVI23)", "discrete", "1.3.0", 0x1002, 0x73ff},
                                       {"llvmpipe (LLVM 15.0.6, 256 bits)", "cpu", "1.3.0", 0x10005, 0}}};
  EXPECT_EQ(choose_device(vulkan, "", false).kind, "discrete");
  EXPECT_EQ(choose_device(vulkan, "", true).kind, "cpu");
  EXPECT_EQ(choose_device(vulkan, "1", false).kind, "cpu");
  EXPECT_EQ(choose_device(vulkan, "radeon", true).kind, "discrete");
  EXPECT_EQ(choose_device(vulkan, "6600", false).kind, "discrete");
  EXPECT_THAT([&] { choose_device(vulkan, "2", false); }, FailsWith("the devices are 0: AMD"));

  Environment environment = {{"GALLIUM_DRIVER", "zink"}, {"LIBGL_ALWAYS_SOFTWARE", "1"}};
  select_device(vulkan.devices[0], environment);
  EXPECT_EQ(environment["MESA_VK_DEVICE_SELECT"], "1002:73ff");
  EXPECT_EQ(environment["LIBGL_ALWAYS_SOFTWARE"], std::nullopt);
}

TEST(LogFindings, CountsValidationErrorsThatDifferInTheirHandlesAsOne) {
  LogFindings findings;
  for (const char* handle : {"0x55aa", "0x77"}) {
    findings.take(
        fmt::format("VUID-1(ERROR / SPEC): msgNum: 5 - Validation Error: [ VUID-1 ] Object 0: handle = {0}; | "
                    "MessageID = 0x5 | VkImage {0}[] is in use.",
                    handle));
  }
  ASSERT_EQ(findings.validation_errors().size(), 1);
  EXPECT_EQ(message_line(findings.validation_errors()[0]),
            "Vulkan validation error (2 times): VUID-1: VkImage 0x...[] is in use.");
  EXPECT_FALSE(findings.validation_was_live());
}

TEST(LogFindings, ReadsTheTextOfNewerLayersFromTheLinesThatFollow) {
  LogFindings findings;
  const std::string log = R"(Validation Information: [ CURRENT-VALIDATION-ENABLED ] | MessageID = 0xfd7b2292
vkCreateInstance(): Current Validation Enabled:

Validation Error: [ VUID-1 ] | MessageID = 0x5
vkCmdDraw(): VkImage 0x41 is in use.
The Vulkan spec states: It must not be.
Objects: 1
    [0] VkImage 0x41

Validation Error: [ VUID-2 ] | MessageID = 0x6
vkCmdDraw(): the log ends here.)";
  for (const std::string& line : split(log, '\n')) findings.take(line);
  const std::vector<DriverMessage> errors = findings.validation_errors();
  ASSERT_EQ(errors.size(), 2);
  EXPECT_EQ(errors[0].text, "VUID-1: vkCmdDraw(): VkImage 0x... is in use. The Vulkan spec states: It must not be.");
  EXPECT_EQ(errors[1].text, "VUID-2: vkCmdDraw(): the log ends here.");
  EXPECT_TRUE(findings.validation_was_live());
}

}  // namespace
}  // namespace retrace
