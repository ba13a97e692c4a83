#include "trim/proof.hpp"

#include <algorithm>
#include <cctype>

namespace retrace {
namespace {

bool has_pictures(const Replay& replay) {
  return replay.outcome == Replay::Outcome::done || replay.outcome == Replay::Outcome::rejected;
}

/// The same for the same fault in both traces, whose objects the driver numbers differently.
std::string kind_of(const DriverMessage& message) {
  std::string text = message.kind + " " + message.function + " " + message.text;
  std::erase_if(text, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  return text;
}

std::optional<std::string> new_message(const ReplayReport& recording, const ReplayReport& trimmed) {
  std::map<std::string, std::int64_t> allowed;
  for (const DriverMessage& message : recording.messages) allowed[kind_of(message)] += message.count;
  for (DriverMessage message : trimmed.messages) {
    if ((allowed[kind_of(message)] -= message.count) >= 0) continue;
    message.call.reset();  // It counts the calls of a file that the user never sees.
    return "the driver had more to say: " + message_line(message);
  }
  return std::nullopt;
}

std::optional<std::string> picture_difference(CallNumber call, const Image& expected, const Image& actual) {
  if (actual == expected) return std::nullopt;
  if (actual.width != expected.width || actual.height != expected.height || actual.channels != expected.channels) {
    return fmt::format("the picture of call {} was {}x{} and not {}x{}", call, actual.width, actual.height,
                       expected.width, expected.height);
  }
  std::size_t count = 0;
  for (int y = 0; y < actual.height; ++y)
    for (int x = 0; x < actual.width; ++x)
      count += std::equal(actual.at(x, y), actual.at(x, y) + actual.channels, expected.at(x, y)) ? 0 : 1;
  return fmt::format("the picture of call {} differed in {} of its pixels", call, count);
}

}  // namespace

TrimProof::TrimProof(const TrimJob& job, const std::vector<CallNumber>& targets) : job_(job) {
  ReplayTask task;
  task.trace = job.trace;
  task.calls = targets;
  task.list_refused = true;
  for (std::size_t driver = 0; driver < job.drivers.size(); ++driver) {
    const Replay& recording = recordings_.emplace_back(run(driver, "the recording", task));
    if (!has_pictures(recording))
      fail("the recording does not replay on {}: {}", job.drivers[driver].backend, recording.message);
  }
}

Replay TrimProof::run(std::size_t driver, const std::string& what, ReplayTask task) const {
  task.spec = job_.spec;
  task.spec.target_call.reset();
  ReplayJob job{.task = std::move(task), .driver = job_.drivers[driver], .timeout = job_.timeout};
  job.driver.known_messages.clear();  // They count here like any other.
  const std::string step = fmt::format("Replaying {} on {}", what, job.driver.backend);
  if (job_.on_progress) {
    job_.on_progress(step, 0);
    job.on_progress = [&](CallNumber, double share) { job_.on_progress(step, share); };
  }
  return replay(job);
}

std::optional<std::string> TrimProof::difference(std::size_t driver, const fs::path& trace,
                                                 const WrittenTrace& written) const {
  ReplayTask task{.trace = trace};
  for (const auto& [recorded, trimmed] : written.targets) task.calls.push_back(trimmed);
  const Replay replay = run(driver, "the trimmed trace", task);
  const Replay& recording = recordings_[driver];

  std::optional<std::string> found;
  if (!has_pictures(replay)) found = "the replay failed: " + replay.message.substr(0, replay.message.find('\n'));
  for (const auto& [recorded, trimmed] : written.targets)
    if (!found) found = picture_difference(recorded, recording.pictures.at(recorded), replay.pictures.at(trimmed));
  if (!found) found = new_message(recording.report, replay.report);
  return found ? std::optional(fmt::format("on {}, {}", job_.drivers[driver].backend, *found)) : std::nullopt;
}

std::optional<std::string> TrimProof::difference(const fs::path& trace, const WrittenTrace& written) const {
  for (std::size_t driver = 0; driver < recordings_.size(); ++driver)
    if (auto found = difference(driver, trace, written)) return found;
  return std::nullopt;
}

std::set<CallNumber> TrimProof::refused_calls() const {
  std::set<CallNumber> calls;
  for (const Replay& recording : recordings_)
    calls.insert(recording.report.refused_calls.begin(), recording.report.refused_calls.end());
  return calls;
}

std::vector<BakedBytes> TrimProof::contents(std::size_t driver, const std::vector<Bake>& bakes) const {
  // This replay is one of its own, since a read-back could change the pictures that all is held against.
  // A fast-forward that lists a frame's draws keeps all objects, and runs every call from that frame on.
  ReplayTask task{.trace = job_.trace, .fast_forward = true, .list_draws = true};
  for (const Bake& bake : bakes) task.contents.insert(task.contents.end(), bake.pieces.begin(), bake.pieces.end());
  task.calls = {task.contents.front().call, task.contents.back().call};
  Replay replay = run(driver, "the history", task);
  replay.contents.resize(task.contents.size());

  std::vector<BakedBytes> all;
  auto next = replay.contents.begin();
  for (const Bake& bake : bakes) {
    bool is_whole = true;
    BakedBytes& bytes = all.emplace_back();
    for (const Contents& piece : bake.pieces) is_whole &= bytes.emplace_back(std::move(*next++)).size() == piece.size;
    if (!is_whole) bytes.clear();
  }
  return all;
}

}  // namespace retrace
