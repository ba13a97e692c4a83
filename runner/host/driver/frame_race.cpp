#include "driver/frame_race.hpp"

#include <algorithm>
#include <cmath>

#include "driver/devices.hpp"
#include "driver/driver_run.hpp"

namespace retrace {
namespace {

/// One driver, and its worker on the task of protocol/timing_task.hpp.
class TimedSide {
 public:
  TimedSide(const char* title, ReplayJob job)
      : title_(title), job_(std::move(job)), run_(job_.driver, job_.log), worker_(run_.start_worker()) {}

  /// Only tells the worker, so that both sides load at once.
  void start(Timing timing) {
    timing_ = timing;
    was_lost_ = false;
    const FrameTask frame{.choice = {.call = job_.task.spec.target_call}};
    worker_->start({.task = Start::Task::timing, .replay = job_.task, .frame = frame, .timing = timing});
  }

  template <class First>
  First await_first() {
    bool is_started = true;
    return named([&] {
      return retrying(job_.task, [&] {
        if (!std::exchange(is_started, false)) start(timing_);
        return worker_->expect<First>(Deadline(job_.timeout));
      });
    });
  }

  FrameTime time(const TimeFrame& order) {
    worker_->send(order);
    return named([&] { return worker_->expect<FrameTime>(Deadline(job_.timeout)); });
  }

  /// A side whose driver spoils the plan runs every call, and so compiles and holds more. Tells whether that is new to
  /// this side.
  bool run_in_full_like(const TimedSide& other) {
    return !other.job_.task.fast_forward && std::exchange(job_.task.fast_forward, false);
  }
  bool was_lost() const { return was_lost_; }
  bool is_software() const { return runs_on_cpu(worker_->driver().renderer); }

 private:
  template <class Work>
  auto named(const Work& work) -> decltype(work()) {
    const auto text = [&](const char* cause) {
      return fmt::format("on the {} side, while its frame was timed: {}", title_, cause);
    };
    try {
      return work();
    } catch (const DriverLost& lost) {
      was_lost_ = true;
      throw DriverLost(lost.outcome(), {}, text(lost.what()));
    } catch (const TryAgain&) {
      fail("{}", text("the driver crashed in taking the frame back"));
    } catch (const Error& error) {
      fail("{}", text(error.what()));
    }
  }

  const char* title_;
  ReplayJob job_;
  DriverRun run_;
  std::unique_ptr<Worker> worker_;
  Timing timing_ = Timing::loop;
  bool was_lost_ = false;
};

class FrameRace {
 public:
  /// `speed` must outlive it.
  FrameRace(const ReplayJob& base, const ReplayJob& changed, FrameClock clock, Speed& speed)
      : sides_{TimedSide("base", base), TimedSide("new", changed)},
        shares_scheduling_(base.driver.remote() == changed.driver.remote()),
        wanted_clock_(clock),
        speed_(speed) {}

  /// Adds a ratio to the rounds, unless it only finds out that the frame must be timed in another way.
  void run_round() {
    const bool tries_loop = speed_.no_loop_because.empty();
    try {
      time_round();
    } catch (const DriverLost&) {
      // Taking a frame back makes calls that the application never made. They count against the new side only if the
      // base side bears them.
      if (!tries_loop || (speed_.no_loop_because.empty() && base_bears_another_run())) throw;
      if (speed_.no_loop_because.empty()) speed_.no_loop_because = "the base side's driver was lost when it ran again";
      start_over();
    }
  }

 private:
  bool base_bears_another_run() try {
    if (!sides_[0].was_lost()) sides_[0].time(order_);
    return !sides_[0].was_lost();
  } catch (const DriverLost&) {
    return false;
  }

  void time_round() {
    const Deadline round{Seconds::zero()};
    // Which side starts and runs first swaps from round to round.
    const std::size_t first = speed_.rounds.size() % 2;
    if (!start_both(first)) return;
    order_.core = speed_.rounds.size() / 2;
    const bool loops = speed_.no_loop_because.empty();
    if (loops) fit_runs_to_turn();
    if (!loops && !std::exchange(is_cache_warm_, true)) {
      for (TimedSide& side : sides_) side.time(order_);
      return;
    }
    const Seconds loading = round.elapsed();

    std::vector<double> ratios;
    for (int pair = 0; loops ? wants_pair(pair, round.elapsed() - loading, loading) : pair < 1; ++pair) {
      std::array<FrameTime, 2> taken{};
      for (const std::size_t turn : {0, 1}) {
        const std::size_t side = (first + pair + turn) % 2;
        taken[side] = sides_[side].time(order_);
      }
      if (!(taken[0].seconds > 0 && taken[1].seconds > 0)) continue;
      ratios.push_back(taken[1].seconds / taken[0].seconds);
      for (const std::size_t side : {0, 1}) times_[side].push_back(taken[side].seconds);
      extra_preemptions_.push_back(taken[1].preemptions - taken[0].preemptions);
    }
    if (ratios.empty()) return give_up_gpu_timer();
    speed_.rounds.push_back(interquartile_mean(ratios));
    speed_.frame_seconds = {interquartile_mean(times_[0]), interquartile_mean(times_[1])};
    speed_.clock = order_.on_gpu ? "gpu" : "processor";
    speed_.scheduler_share = scheduler_share();
  }

  /// Linux schedules each session and container as a group, and the group decides how often a driver's threads preempt
  /// each other: on a busy machine, that made a frame of 40 µs take 14% longer behind ssh. Between sides that are
  /// started alike, more preemptions are the driver's own doing.
  double scheduler_share() const {
    constexpr double kPreemptionSeconds = 5e-6;  // One took 2 µs, with the switch back.
    if (shares_scheduling_) return 0;
    const double extra = summarize(extra_preemptions_).mean;
    return extra * kPreemptionSeconds / speed_.frame_seconds[extra > 0 ? 1 : 0];
  }

  /// False where the frame turns out not to loop.
  bool start_both(std::size_t first) {
    const bool loops = speed_.no_loop_because.empty();
    for (const std::size_t side : {first, 1 - first}) sides_[side].start(loops ? Timing::loop : Timing::once);
    bool has_gpu_timer = true;
    for (TimedSide& side : sides_) {
      const auto ready = side.await_first<FrameReady>();
      speed_.frame = ready.frame;
      has_gpu_timer &= ready.has_gpu_timer;
      if (!ready.no_loop_because.empty()) speed_.no_loop_because = ready.no_loop_because;
    }
    if (loops && !speed_.no_loop_because.empty()) {
      start_over();
      return false;
    }
    if (wanted_clock_ == FrameClock::gpu && !has_gpu_timer) fail("--clock gpu: a side has no timer queries");
    // A software driver's timer is the wall clock.
    const bool is_hardware = !sides_[0].is_software() || !sides_[1].is_software();
    order_.on_gpu =
        wanted_clock_ == FrameClock::gpu || (wanted_clock_ == FrameClock::automatic && has_gpu_timer && is_hardware);
    return true;
  }

  /// A very short frame runs several times in a turn, so that waking the process is a small part of it.
  void fit_runs_to_turn() {
    constexpr double kTurnSeconds = 0.002;
    constexpr double kMostRuns = 16;
    if (!speed_.rounds.empty()) return;
    order_.runs = 1;
    const double seconds =
        std::max({sides_[0].time(order_).seconds, sides_[1].time(order_).seconds, kTurnSeconds / kMostRuns});
    order_.runs = static_cast<int>(std::ceil(kTurnSeconds / seconds));
  }

  /// Pairs come in twos, as A B B A. More are worth their time while they cost less than the loading did.
  static bool wants_pair(int done, Seconds spent, Seconds loading) {
    constexpr int kMostPairs = 32;
    constexpr Seconds kShortestRound{0.5};
    return done < 2 || done % 2 == 1 || (done < kMostPairs && spent < std::max(loading, kShortestRound));
  }

  void give_up_gpu_timer() {
    if (wanted_clock_ != FrameClock::automatic || !order_.on_gpu) fail("the frame's clock gives no time");
    wanted_clock_ = FrameClock::processor;
    start_over();
  }

  void start_over() {
    speed_.rounds.clear();
    times_ = {};
    extra_preemptions_.clear();
    order_ = {};
  }

  std::array<TimedSide, 2> sides_;
  bool shares_scheduling_;
  FrameClock wanted_clock_;
  Speed& speed_;
  TimeFrame order_;
  bool is_cache_warm_ = false;
  std::array<std::vector<double>, 2> times_;
  std::vector<double> extra_preemptions_;  ///< Of the new side, in each pair.
};

ReplayJob without_shader_cache(ReplayJob job) {
  Environment& environment = job.driver.environment;
  environment["MESA_SHADER_CACHE_DISABLE"] = "true";
  environment["__GL_SHADER_DISK_CACHE"] = "0";
  return job;
}

/// Keeps the least of a few starts, as disturbance only ever adds.
void measure_cold_starts(const ReplayJob& base, const ReplayJob& changed, Seconds budget, Speed& speed) {
  constexpr int kMostStarts = 3;
  const Deadline deadline(budget);
  std::array<TimedSide, 2> sides{TimedSide("base", without_shader_cache(base)),
                                 TimedSide("new", without_shader_cache(changed))};
  for (int count = 0; count == 0 || (count < kMostStarts && !deadline.passed());) {
    if (count == 0) {
      speed.compile_seconds.fill(HUGE_VAL);
      speed.peak_bytes.fill(UINT64_MAX);
    }
    for (const std::size_t side : {count % 2, 1 - count % 2}) {
      sides[side].start(Timing::cold);
      const auto cold = sides[side].await_first<ColdStart>();
      speed.compile_seconds[side] = std::min(speed.compile_seconds[side], cold.compile_seconds);
      speed.peak_bytes[side] = std::min(speed.peak_bytes[side], cold.peak_bytes);
    }
    count = sides[0].run_in_full_like(sides[1]) || sides[1].run_in_full_like(sides[0]) ? 0 : count + 1;
  }
}

/// A driver that was made very slow spends the budget before there is an interval, and must not pass for that.
bool looks_slower(const Speed& speed, const SpeedRules& rules) {
  constexpr std::size_t kMostRounds = 8;
  return rules.budget > Seconds::zero() && speed.rounds.size() < kMostRounds &&
         judge_speed(speed.ratio, rules.limit) == SpeedVerdict::undecided &&
         std::ranges::min(speed.rounds) > rules.limit;
}

}  // namespace

std::string obstacle_to_timing(const ReplayJob& job) {
  if (to_lower(job.task.trace.extension().string()) != ".trace" || job.task.spec.replayer == "apitrace")
    return "an outside tool replays it";
  if (job.driver.helper || job.driver.lane == kSpawn) return "its lane runs the driver in another process";
  return job.driver.verify ? "its lane checks every call" : "";
}

Speed compare_speed(const ReplayJob& base, const ReplayJob& changed, const SpeedRules& rules,
                    const std::string& no_loop_because) {
  constexpr double kShareForColdStarts = 0.05;
  constexpr const char* kVerdicts[] = {"slower", "undecided", "alike", "faster"};
  Speed speed{.limit = rules.limit, .no_loop_because = no_loop_because};
  {
    FrameRace race(base, changed, rules.clock, speed);
    const Deadline deadline(rules.budget);
    std::optional<Ratio> ratio;
    while (speed.rounds.empty() || (!is_settled(ratio, rules.limit, speed.scheduler_share) &&
                                    (!deadline.passed() || looks_slower(speed, rules)))) {
      race.run_round();
      ratio = running_ratio(speed.rounds, rules.risk);
      speed.ratio = ratio ? std::optional(allowing_for_bias(*ratio, speed.scheduler_share)) : std::nullopt;
    }
  }
  speed.verdict = kVerdicts[static_cast<int>(judge_speed(speed.ratio, rules.limit))];
  // These come last, when the plan is cached, so that making it adds to neither side's memory.
  measure_cold_starts(base, changed, rules.budget * kShareForColdStarts, speed);
  return speed;
}

}  // namespace retrace
