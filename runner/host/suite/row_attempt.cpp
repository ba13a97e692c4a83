#include "suite/row_attempt.hpp"

#include <algorithm>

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

/// Why the picture must not become a golden; empty if it may.
std::string spoiled_by(const Replay& replay) {
  const std::vector<DriverMessage>& messages = replay.report.messages;
  const auto first = std::ranges::find_if(messages, &DriverMessage::spoils_picture);
  if (first == messages.end()) return {};
  return fmt::format(
      "the replay failed at something that the recording did, and that can reach the picture: {}\n"
      "If the picture is right all the same, list that message in the case's known_messages.",
      message_line(*first));
}

}  // namespace

RowAttempt::RowAttempt(const Row& row, const StoredTrace& trace, const RowFolder& folder, RunObserver& observer)
    : row_(row), trace_(trace), folder_(folder), observer_(observer) {}

Result RowAttempt::check(bool fast_forward) {
  if (!fast_forward) return conclude(replay_and_judge(false));

  if (row_.driver.verify || row_.driver.lane == "verify") {
    JudgedReplay full = replay_and_judge(false);
    if (reached_its_end(full.replay)) confirm(full, replay_and_judge(true));
    return conclude(full);
  }

  JudgedReplay fast = replay_and_judge(true);
  const bool ran_in_full = reached_its_end(fast.replay) && !fast.replay.report.fast_forwarded;
  if (fast.verdict.status == Status::pass || ran_in_full) return conclude(fast);
  JudgedReplay full = replay_and_judge(false);
  confirm(full, fast);
  return conclude(full);
}

Result RowAttempt::update(UpdateMode mode) {
  JudgedReplay first = replay_and_judge(false);
  if (first.replay.outcome != Replay::Outcome::done || !wants_writing(mode, row_, first.verdict)) {
    return conclude(first);
  }
  if (!spoiled_by(first.replay).empty()) {
    first.verdict.status = Status::error;
    first.verdict.message = "nothing was written";
    return conclude(first);
  }
  const JudgedReplay second = replay_and_judge(false);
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

RowAttempt::JudgedReplay RowAttempt::replay_and_judge(bool fast_forward) const {
  ReplayJob job = job_for(row_, trace_);
  job.task.fast_forward = fast_forward;
  job.task.find_spoilers = true;
  job.log = folder_ / kLogFile;
  job.on_progress = [this](CallNumber call, double share) { observer_.call_reached(row_, call, share); };
  folder_.log(fmt::format("{} of {}", fast_forward ? "fast-forwarded replay" : "full replay", row_.trace.file));

  JudgedReplay judged{.replay = replay(job)};
  if (reached_its_end(judged.replay))
    judged.verdict = judge(row_.expected, *picture_of(judged.replay), judged.replay.report.driver.renderer);
  if (judged.replay.outcome != Replay::Outcome::done) {
    const bool picture_failed_too = reached_its_end(judged.replay) && judged.verdict.status != Status::pass;
    judged.verdict.message = judged.replay.message + (picture_failed_too ? "\nAlso: " + judged.verdict.message : "");
    judged.verdict.status = status_for(judged.replay.outcome);
  }
  return judged;
}

void RowAttempt::confirm(JudgedReplay& full, const JudgedReplay& fast) {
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

void RowAttempt::refuse(JudgedReplay& first, const JudgedReplay& second, std::string message) {
  replays_disagreed_ = true;
  first.verdict.status = Status::error;
  first.verdict.message = std::move(message);
  if (const Image* picture = picture_of(second.replay)) write_png(folder_ / kSecondFile, without_alpha(*picture));
}

void RowAttempt::write_expectation(JudgedReplay& judged) {
  const Image& picture = *picture_of(judged.replay);
  const std::string& renderer = judged.replay.report.driver.renderer;
  Expectation fresh = row_.expected;
  try {
    if (fresh.checksum) {
      change_ = write_checksum(row_, fresh.checksum.emplace(judged.verdict.checksum));
    } else {
      change_ = write_golden(row_, without_alpha(picture), renderer);
    }
  } catch (const Error& error) {
    judged.verdict.status = Status::error;
    judged.verdict.message = fmt::format("nothing was written: {}", error.what());
    return;
  }
  judged.verdict = judge(fresh, picture, renderer);
  if (change_ && judged.verdict.status == Status::pass) {
    judged.verdict.message = fmt::format("wrote {}: {}", change_->file, change_->detail);
  }
}

Result RowAttempt::conclude(const JudgedReplay& judged) {
  const auto& [replay, verdict] = judged;
  const bool ended_well = replay.outcome == Replay::Outcome::done && !replays_disagreed_;
  const std::string spoiler = ended_well ? spoiled_by(replay) : "";
  found_mismatch_ = ended_well && verdict.status == Status::fail;
  Result result{.status = verdict.status,
                .message = verdict.message,
                .trace_sha256 = trace_.sha256,
                .approvable = ended_well && spoiler.empty(),
                .golden = verdict.golden,
                .local_check = verdict.local_check,
                .actual_checksum = verdict.checksum,
                .driver = replay.report.driver,
                .device = replay.device,
                .messages = replay.report.messages,
                .known_messages = replay.known_messages,
                .fast_forwarded = replay.report.fast_forwarded,
                .calls_run = replay.report.calls_run,
                .calls_left_out = replay.report.calls_left_out,
                .change = change_};
  if (replay.lacks_thread && !row_.driver.optional_thread.empty()) {
    result.status = Status::skip;
    result.message = row_.driver.optional_thread;
  }
  if (!spoiler.empty() && verdict.status != Status::pass) result.message += "; " + spoiler;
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
