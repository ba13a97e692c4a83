#include "suite/trial.hpp"

#include "image/pixels.hpp"
#include "image/png.hpp"
#include "suite/row_job.hpp"

namespace retrace {
namespace {

Status status_for(Replay::Outcome outcome) {
  switch (outcome) {
    case Replay::Outcome::done:
      return Status::pass;
    case Replay::Outcome::rejected:
      return Status::fail;
    case Replay::Outcome::crash:
      return Status::crash;
    case Replay::Outcome::timeout:
      return Status::timeout;
    case Replay::Outcome::error:
      break;
  }
  return Status::error;
}

bool reached_its_end(const Replay& replay) {
  return replay.outcome == Replay::Outcome::done || replay.outcome == Replay::Outcome::rejected;
}

}  // namespace

Trial::Trial(const Row& row, const StoredTrace& trace, const RowFolder& folder, RunObserver& observer)
    : row_(row), trace_(trace), folder_(folder), observer_(observer) {}

Result Trial::check(bool fast_forward) {
  if (!fast_forward) return conclude(take(false));

  if (row_.driver.verify || row_.driver.lane == "verify") {
    Take full = take(false);
    if (reached_its_end(full.replay)) confirm(full, take(true));
    return conclude(full);
  }

  Take fast = take(true);
  const bool ran_in_full = reached_its_end(fast.replay) && !fast.replay.report.fast_forwarded;
  if (fast.verdict.status == Status::pass || ran_in_full) return conclude(fast);
  Take full = take(false);
  confirm(full, fast);
  return conclude(full);
}

Result Trial::update(UpdateMode mode) {
  Take first = take(false);
  if (first.replay.outcome != Replay::Outcome::done || !wants_writing(mode, row_, first.verdict)) {
    return conclude(first);
  }
  const Take second = take(false);
  if (second.replay.outcome != Replay::Outcome::done) return conclude(second);

  const std::string difference =
      difference_between(*picture_of(first.replay), *picture_of(second.replay), row_.expected);
  if (difference.empty()) {
    write_expectation(first);
  } else {
    refuse(first, second, fmt::format("the picture does not repeat, so nothing was written: {}", difference));
  }
  return conclude(first);
}

Trial::Take Trial::take(bool fast_forward) const {
  ReplayJob job = job_for(row_, trace_);
  job.task.fast_forward = fast_forward;
  job.log = folder_ / kLogFile;
  job.on_progress = [this](CallNumber call, double share) { observer_.call_reached(row_, call, share); };
  folder_.log(fmt::format("{} of {}", fast_forward ? "fast-forwarded replay" : "full replay", row_.trace.file));

  Take take{.replay = replay(job)};
  if (reached_its_end(take.replay)) take.verdict = judge(row_.expected, *picture_of(take.replay));
  if (take.replay.outcome != Replay::Outcome::done) {
    const bool picture_failed_too = reached_its_end(take.replay) && take.verdict.status != Status::pass;
    take.verdict.message = take.replay.message + (picture_failed_too ? "\nAlso: " + take.verdict.message : "");
    take.verdict.status = status_for(take.replay.outcome);
  }
  return take;
}

void Trial::confirm(Take& full, const Take& fast) {
  std::string difference;
  if (reached_its_end(full.replay) && reached_its_end(fast.replay)) {
    difference = difference_between(*picture_of(full.replay), *picture_of(fast.replay), row_.expected);
    if (difference.empty()) return;
  } else if (full.replay.outcome == fast.replay.outcome) {
    return;
  } else {
    difference = "they end differently";
  }
  refuse(full, fast,
         fmt::format("the fast-forwarded replay and the full one disagree: {}\nFast-forwarded: {}\nIn full: {}",
                     difference, fast.verdict.message, full.verdict.message));
}

void Trial::refuse(Take& first, const Take& second, std::string message) {
  replays_disagreed_ = true;
  first.verdict.status = Status::error;
  first.verdict.message = std::move(message);
  if (const Image* picture = picture_of(second.replay)) write_png(folder_ / kSecondFile, without_alpha(*picture));
}

void Trial::write_expectation(Take& take) {
  const Image& picture = *picture_of(take.replay);
  Expectation fresh = row_.expected;
  try {
    if (fresh.checksum) {
      change_ = write_checksum(row_, fresh.checksum.emplace(take.verdict.checksum));
    } else {
      change_ = write_golden(row_, without_alpha(picture));
    }
  } catch (const Error& error) {
    take.verdict.status = Status::error;
    take.verdict.message = fmt::format("nothing was written: {}", error.what());
    return;
  }
  take.verdict = judge(fresh, picture);
  if (change_ && take.verdict.status == Status::pass) {
    take.verdict.message = fmt::format("wrote {}: {}", change_->file, change_->detail);
  }
}

Result Trial::conclude(const Take& take) const {
  const auto& [replay, verdict] = take;
  Result result{.status = verdict.status,
                .message = verdict.message,
                .trace_sha256 = trace_.sha256,
                .approvable = replay.outcome == Replay::Outcome::done && !replays_disagreed_,
                .golden = verdict.golden,
                .actual_checksum = verdict.checksum,
                .driver = replay.report.driver,
                .device = replay.device,
                .messages = replay.report.messages,
                .known_messages = replay.known_messages,
                .fast_forwarded = replay.report.fast_forwarded,
                .calls_run = replay.report.calls_run,
                .calls_left_out = replay.report.calls_left_out,
                .change = change_};
  if (verdict.comparison) {
    result.ssim = verdict.comparison->ssim;
    result.regions = verdict.comparison->regions;
  }
  const Image* picture = picture_of(replay);
  if (picture == nullptr) return result;

  result.call = replay.pictures.rbegin()->first;
  write_png(folder_ / kActualFile, without_alpha(*picture));
  if (!verdict.golden_picture.empty()) write_file(folder_ / kGoldenFile, read_file(verdict.golden));
  if (verdict.comparison && verdict.comparison->differing_pixels > 0) {
    write_png(folder_ / kDiffFile,
              diff_picture(verdict.golden_picture, *picture, row_.expected.gate, *verdict.comparison));
  }
  return result;
}

}  // namespace retrace
