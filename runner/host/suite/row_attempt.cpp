#include "suite/row_attempt.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "driver/connection.hpp"
#include "driver/driver_offer.hpp"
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

/// The worst verdict is the least: an error, which no expected_failure may hide, then a failure, then the lowest score.
auto rank_of(const Verdict& verdict) {
  const bool passed = verdict.status == Status::pass;
  return std::tuple(passed, verdict.status == Status::fail,
                    passed && verdict.comparison ? verdict.comparison->ssim : 0);
}

/// Encoding can take as long as a trimmed trace's frame, and an equal golden of our own making is that file already.
void keep_actual(const fs::path& file, const Image& picture, const Verdict& verdict) {
  if (verdict.golden_picture == picture && read_png_notes(verdict.golden).contains(kRendererNote))
    write_file(file, read_file(verdict.golden));
  else
    write_png(file, picture);
}

}  // namespace

RowAttempt::RowAttempt(const Row& row, const StoredTrace& trace, const RowFolder& folder, RunObserver& observer)
    : row_(row),
      parts_(split_by_target(row)),
      trace_(trace),
      folder_(folder),
      observer_(observer),
      changes_(parts_.size()) {}

Result RowAttempt::check(bool fast_forward) {
  if (!fast_forward) return conclude(replay_and_judge(false));

  if (row_.driver.verify || row_.driver.lane == "verify") {
    JudgedReplay full = replay_and_judge(false);
    if (reached_its_end(full.replay)) confirm(full, replay_and_judge(true));
    return conclude(full);
  }

  JudgedReplay fast = replay_and_judge(true);
  const bool ran_in_full = reached_its_end(fast.replay) && !fast.replay.report.fast_forwarded;
  if (fast.status == Status::pass || ran_in_full || fast.replay.lacks_feature) return conclude(fast);
  JudgedReplay full = replay_and_judge(false);
  confirm(full, fast);
  return conclude(full);
}

Result RowAttempt::update(UpdateMode mode, const GoldenWriters& writers) {
  // Where a golden is sure to be written, this replay is only half of the work.
  const auto is_sure = [&](const Row& part) { return writers.writes(part) && wants_writing(mode, part, {}); };
  const double halfway = std::ranges::any_of(parts_, is_sure) ? 0.5 : 1;
  JudgedReplay first = replay_and_judge(false, 0, halfway);
  if (first.replay.outcome != Replay::Outcome::done) return conclude(first);
  std::vector<std::size_t> wanted;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    if (writers.writes(parts_[i]) && wants_writing(mode, parts_[i], first.verdicts[i])) wanted.push_back(i);
  }
  if (wanted.empty()) return conclude(first);
  if (!spoiled_by(first.replay).empty()) {
    first.status = Status::error;
    first.message = "nothing was written";
    return conclude(first);
  }
  const JudgedReplay second = replay_and_judge(false, 1 - halfway, 1);
  if (second.replay.outcome != Replay::Outcome::done) return conclude(second);

  if (const std::string difference = first_difference(first, second, wanted); difference.empty()) {
    write_expectations(first, wanted);
  } else {
    refuse(first, second, fmt::format("the picture does not repeat, so nothing was written: {}", difference));
  }
  return conclude(first);
}

RowAttempt::JudgedReplay RowAttempt::replay_and_judge(bool fast_forward, double from, double to) const {
  ReplayJob job = job_for(row_, trace_);
  job.task.fast_forward = fast_forward;
  job.task.find_spoilers = true;
  job.log = folder_ / kLogFile;
  job.on_progress = [&](CallNumber call, double share) {
    observer_.call_reached(row_, call, std::lerp(from, to, share));
  };
  folder_.log(fmt::format("{} of {}", fast_forward ? "fast-forwarded replay" : "full replay", row_.trace.file));

  JudgedReplay judged{.replay = replay_if_able(job, row_.needs)};
  if (judged.replay.lost_remote && !row_.driver.remotes.empty()) throw WorkerLost({}, judged.replay.message);
  judge_pictures(judged);
  const Replay& ended = judged.replay;
  if (ended.outcome == Replay::Outcome::done) return judged;
  const bool picture_failed_too = reached_its_end(ended) && judged.status != Status::pass;
  judged.message = ended.message + (picture_failed_too ? "\nAlso: " + judged.message : "");
  judged.status = status_for(ended.outcome);
  return judged;
}

void RowAttempt::judge_pictures(JudgedReplay& judged) const {
  const Replay& replay = judged.replay;
  // What the driver drew before it was lost on its way to a later target is still worth a verdict.
  const bool was_cut_off = replay.outcome != Replay::Outcome::error && replay.pictures.size() < parts_.size();
  const bool is_judged = reached_its_end(replay) || was_cut_off;
  std::vector<Verdict>& verdicts = judged.verdicts;
  verdicts.clear();
  for (const Row& part : parts_) {
    const Image* picture = picture_of(replay, part);
    verdicts.push_back(picture != nullptr && is_judged
                           ? judge(part.expected, *picture, replay.report.driver.renderer)
                           : Verdict{.status = status_for(replay.outcome), .message = replay.message});
  }
  judged.shown = std::ranges::min_element(verdicts, {}, rank_of) - verdicts.begin();
  judged.status = verdicts[judged.shown].status;

  Strings lines;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    Verdict& verdict = verdicts[i];
    const bool was_written = changes_[i] && verdict.status == Status::pass;
    if (was_written) verdict.message = fmt::format("wrote {}: {}", changes_[i]->file, changes_[i]->detail);
    if (verdict.status == Status::pass && !was_written && parts_.size() > 1) continue;
    lines.insert(i == judged.shown ? lines.begin() : lines.end(), label_of(i) + verdict.message);
  }
  judged.message = lines.empty() ? fmt::format("all {} targets match their goldens", parts_.size()) : join(lines, "\n");
}

std::string RowAttempt::first_difference(JudgedReplay& first, const JudgedReplay& second,
                                         const std::vector<std::size_t>& parts) {
  for (const std::size_t i : parts) {
    const Row& part = parts_[i];
    const std::string difference =
        difference_between(*picture_of(first.replay, part), *picture_of(second.replay, part), part.expected);
    if (difference.empty()) continue;
    first.shown = i;
    return label_of(i) + difference;
  }
  return {};
}

void RowAttempt::confirm(JudgedReplay& full, const JudgedReplay& fast) {
  std::string difference;
  if (reached_its_end(full.replay) && reached_its_end(fast.replay)) {
    std::vector<std::size_t> all(parts_.size());
    std::iota(all.begin(), all.end(), 0);
    difference = first_difference(full, fast, all);
    if (difference.empty()) return;
  } else if (full.replay.outcome == fast.replay.outcome) {
    return;
  } else {
    difference = "they end differently";
  }
  refuse(full, fast,
         fmt::format("the fast-forwarded replay and the full one disagree: {}\nFast-forwarded: {}\nIn full: {}",
                     difference, fast.message, full.message));
}

void RowAttempt::refuse(JudgedReplay& first, const JudgedReplay& second, std::string message) {
  replays_disagreed_ = true;
  Verdict& verdict = first.verdicts[first.shown];
  first.status = verdict.status = Status::error;
  first.message = verdict.message = std::move(message);
  if (const Image* picture = picture_of(second.replay, parts_[first.shown])) {
    write_png(folder_of(first.shown) / kSecondFile, without_alpha(*picture));
  }
}

void RowAttempt::write_expectations(JudgedReplay& judged, const std::vector<std::size_t>& parts) {
  for (const std::size_t i : parts) {
    Row& part = parts_[i];
    try {
      if (part.expected.checksum) {
        changes_[i] = write_checksum(part, judged.verdicts[i].checksum);
        part.expected.checksum = judged.verdicts[i].checksum;
      } else {
        const Image picture = without_alpha(*picture_of(judged.replay, part));
        changes_[i] = write_golden(part, picture, judged.replay.report.driver.renderer);
      }
    } catch (const Error& error) {
      if (i != parts.front()) judge_pictures(judged);
      judged.shown = i;
      judged.status = judged.verdicts[i].status = Status::error;
      judged.verdicts[i].message = fmt::format("nothing was written: {}", error.what());
      judged.message = label_of(i) + judged.verdicts[i].message;
      return;
    }
  }
  judge_pictures(judged);
}

TargetResult RowAttempt::keep_pictures(const JudgedReplay& judged, std::size_t part) const {
  const Verdict& verdict = judged.verdicts[part];
  TargetResult target{.status = verdict.status,
                      .message = verdict.message,
                      .golden = verdict.golden.empty() ? parts_[part].expected.golden : verdict.golden,
                      .local_check = verdict.local_check,
                      .change = changes_[part]};
  if (!row_.targets.empty()) target.call = parts_[part].spec.target_call;
  if (verdict.comparison) {
    target.ssim = verdict.comparison->ssim;
    target.regions = verdict.comparison->regions;
  }
  const Image* picture = picture_of(judged.replay, parts_[part]);
  if (picture == nullptr) return target;

  target.call = target.call.value_or(judged.replay.pictures.rbegin()->first);
  const fs::path folder = folder_of(part);
  keep_actual(folder / kActualFile, without_alpha(*picture), verdict);
  if (!verdict.golden_picture.empty()) write_file(folder / kGoldenFile, read_file(verdict.golden));
  if (verdict.comparison && verdict.comparison->differing_pixels > 0) {
    write_png(folder / kDiffFile,
              diff_picture(verdict.golden_picture, *picture, row_.expected.gate, *verdict.comparison));
  }
  return target;
}

Result RowAttempt::conclude(const JudgedReplay& judged) {
  const Replay& replay = judged.replay;
  const bool ended_well = replay.outcome == Replay::Outcome::done && !replays_disagreed_;
  const std::string spoiler = ended_well ? spoiled_by(replay) : "";
  found_mismatch_ = ended_well && judged.status == Status::fail;
  Result result{.status = judged.status,
                .message = judged.message,
                .trace_sha256 = trace_.sha256,
                .approvable = ended_well && spoiler.empty(),
                .actual_checksum = judged.verdicts[judged.shown].checksum,
                .driver = replay.report.driver,
                .device = replay.device,
                .messages = replay.report.messages,
                .known_messages = replay.known_messages,
                .fast_forwarded = replay.report.fast_forwarded,
                .calls_run = replay.report.calls_run,
                .calls_left_out = replay.report.calls_left_out};
  if (replay.lacks_thread && !row_.driver.optional_thread.empty()) {
    result.status = Status::skip;
    result.message = row_.driver.optional_thread;
  }
  if (replay.lacks_feature) result.status = Status::skip;
  if (!spoiler.empty() && judged.status != Status::pass) result.message += "; " + spoiler;
  if (result.status == Status::skip) return result;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    result.targets.push_back(keep_pictures(judged, i));
    if (!result.change) result.change = changes_[i];
  }
  show_target(result, result.targets[judged.shown]);
  if (row_.targets.empty()) {
    result.targets.clear();
    return result;
  }
  for (const char* name : {kActualFile, kGoldenFile, kDiffFile, kSecondFile}) {
    if (const fs::path file = folder_of(judged.shown) / name; fs::exists(file))
      write_file(folder_ / name, read_file(file));
  }
  return result;
}

std::string RowAttempt::label_of(std::size_t part) const {
  return row_.targets.empty() ? "" : fmt::format("call {}: ", parts_[part].spec.target_call.value_or(0));
}

fs::path RowAttempt::folder_of(std::size_t part) const {
  return row_.targets.empty() ? folder_.path()
                              : target_folder(folder_.path(), parts_[part].spec.target_call.value_or(0));
}

}  // namespace retrace
