#include "driver/profile.hpp"

#include <algorithm>

#include "base/json.hpp"

namespace retrace {
namespace {

ReplayReport timed_replay(ReplayJob job, const Driver& driver, const Replayers& replayers) {
  job.driver = driver;
  job.task.fast_forward = false;
  job.task.time_frames = true;
  Replay result = replay(job, replayers);
  if (result.outcome != Replay::Outcome::done) fail("{}: {}", driver.backend, result.message);
  if (result.report.frame_seconds.empty()) {
    fail_at({job.task.trace}, "no frame was timed: none ends before the target, or its replayer gives no frame times");
  }
  return std::move(result.report);
}

void summarize_runs(DriverProfile& driver, std::size_t frame_count, std::size_t last_frames) {
  std::vector<double> pooled;
  for (const std::vector<double>& run : driver.runs) {
    if (run.size() != frame_count)
      fail("the trace changed: one run had {} frames, another {}", frame_count, run.size());
    const auto last = std::span(run).last(last_frames);
    pooled.insert(pooled.end(), last.begin(), last.end());
    driver.run_means.push_back(summarize(last).mean);
  }
  driver.summary = summarize(pooled);
  for (std::size_t frame = 0; frame < frame_count; ++frame) {
    std::vector<double> samples;
    samples.reserve(driver.runs.size());
    for (const std::vector<double>& run : driver.runs) samples.push_back(run[frame]);
    driver.frames.push_back(summarize(samples).median);
  }
}

Json in_milliseconds(std::vector<double> seconds) {
  for (double& value : seconds) value *= 1000;
  return seconds;
}

}  // namespace

FrameProfile profile(const ProfileJob& job, const Replayers& replayers) {
  FrameProfile result{.finish = job.replay.task.finish_frames};
  for (const Driver& driver : job.drivers) result.drivers.push_back({driver.backend, driver.lane});
  const std::size_t count = job.drivers.size();
  for (int round = -job.warm_ups; round < job.runs; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t index = round % 2 == 0 ? turn : count - 1 - turn;
      ReplayReport report = timed_replay(job.replay, job.drivers[index], replayers);
      result.drivers[index].facts = report.driver;
      if (round >= 0) result.drivers[index].runs.push_back(std::move(report.frame_seconds));
    }
  }

  const std::size_t frame_count = result.drivers.at(0).runs.at(0).size();
  result.summarized_frames = job.last_frames == 0 ? frame_count : std::min(job.last_frames, frame_count);
  for (DriverProfile& driver : result.drivers) summarize_runs(driver, frame_count, result.summarized_frames);
  if (count == 2) result.ratio = paired_ratio(result.drivers[0].run_means, result.drivers[1].run_means);
  return result;
}

Json profile_json(const FrameProfile& profile) {
  Json json = {{"format_version", 1}, {"finish", profile.finish}, {"summarized_frames", profile.summarized_frames}};
  for (const DriverProfile& driver : profile.drivers) {
    Json runs = Json::array();
    for (const std::vector<double>& run : driver.runs) runs.push_back(in_milliseconds(run));
    json["backends"].push_back({{"backend", driver.backend},
                                {"lane", driver.lane},
                                {"renderer", driver.facts.renderer},
                                {"api", driver.facts.api},
                                {"mean_ms", driver.summary.mean * 1000},
                                {"median_ms", driver.summary.median * 1000},
                                {"p95_ms", driver.summary.p95 * 1000},
                                {"frames_ms", in_milliseconds(driver.frames)},
                                {"runs_ms", runs}});
  }
  json["comparison"] = nullptr;
  if (const auto& ratio = profile.ratio) {
    json["comparison"] = {{"ratio", ratio->value}, {"low", ratio->low}, {"high", ratio->high}, {"confidence", 0.95}};
  }
  return json;
}

}  // namespace retrace
