#include "driver/replay.hpp"

#include <algorithm>

#include "driver/driver_run.hpp"
#include "driver/replayer.hpp"
#include "driver/session.hpp"
#include "driver/whole_trace.hpp"

namespace retrace {
namespace {

constexpr std::uint64_t kLogInResult = std::uint64_t{1} << 16;

void produce_pictures(const Replayer& replayer, Session& session) {
  std::vector<CallNumber> calls = session.job().task.targets();
  std::ranges::sort(calls);
  calls.erase(std::unique(calls.begin(), calls.end()), calls.end());
  const fs::path& trace = session.job().task.trace;
  if (calls.empty()) {
    if (!replayer.traits().sees_truncation) require_whole_trace(trace);
    if (const auto last = replayer.last_frame(session)) calls = {*last};
  }
  replayer.take_pictures(session, calls);

  const auto& pictures = session.result().pictures;
  if (calls.empty() && pictures.empty()) fail_at({trace}, "the replay ended without a picture");
  for (const CallNumber call : calls) {
    if (!pictures.contains(call) || pictures.at(call).empty()) {
      fail_at({.file = trace, .call = call}, "the replay ended without a picture of this call");
    }
  }
}

bool is_error(const DriverMessage& message) { return message.kind == "gl_error" || message.kind == "validation"; }

/// Known messages move from the report into their counts.
void count_known_messages(const Driver& driver, Replay& result) {
  std::vector<DriverMessage> others;
  for (DriverMessage& message : result.report.messages) {
    const std::string text = message.function + ": " + message.text;
    const auto known = std::ranges::find_if(driver.known_messages,
                                            [&](const KnownMessage& entry) { return contains(text, entry.match); });
    if ((is_error(message) || message.spoils_picture) && known != driver.known_messages.end()) {
      result.known_messages[known->match] += message.count;
    } else {
      others.push_back(std::move(message));
    }
  }
  result.report.messages = std::move(others);
}

void reject_errors(Replay& result) {
  const auto& messages = result.report.messages;
  const auto count = std::ranges::count_if(messages, is_error);
  if (count == 0) return;
  result.outcome = Replay::Outcome::rejected;
  result.message = fmt::format("known_messages does not list {}: {}",
                               count == 1 ? "this error" : fmt::format("{} errors, of which the first is", count),
                               message_line(*std::ranges::find_if(messages, is_error)));
}

void prove_and_judge(Session& session) {
  const Driver& driver = session.job().driver;
  Replay& result = session.result();
  result.device = session.device();
  session.driver().prove_mode();
  result.outcome = Replay::Outcome::done;
  if (!driver.verify) return count_known_messages(driver, result);
  if (!driver.uses_vulkan && !result.report.driver.debug_output) {
    session.driver().refuse("this replayer does not check for errors");
  }
  const LogFindings findings = session.driver().log().findings();
  std::ranges::copy(findings.validation_errors(), std::back_inserter(result.report.messages));
  count_known_messages(driver, result);
  reject_errors(result);
}

/// What belongs into every result, whatever its outcome.
void add_account(Session& session) {
  Replay& result = session.result();
  DriverRun& driver = session.driver();
  result.seconds = session.deadline().elapsed().count();
  for (std::string& text : driver.warnings()) {
    result.report.messages.push_back({.kind = "warning", .text = std::move(text)});
  }
  const std::uint64_t size = driver.log().size();
  result.log = driver.log().since(size - std::min(size, kLogInResult));
  if (result.outcome == Replay::Outcome::crash || result.outcome == Replay::Outcome::timeout) {
    result.message += driver.circumstances();
  }
}

template <class Step>
void record_failure(Replay& result, const Step& step) {
  try {
    step();
  } catch (const DriverLost& error) {
    result.outcome = error.outcome();
    result.message = error.what();
  } catch (const std::exception& error) {
    result.outcome = Replay::Outcome::error;
    result.lacks_thread = dynamic_cast<const NoDriverThread*>(&error) != nullptr;
    result.lost_remote = dynamic_cast<const WorkerLost*>(&error) != nullptr;
    result.message = error.what();
  }
}

}  // namespace

std::string outcome_name(Replay::Outcome outcome) {
  constexpr const char* kNames[] = {"done", "rejected", "error", "crash", "timeout"};
  return kNames[static_cast<int>(outcome)];
}

std::vector<DriverMessage> unusual_messages(std::vector<DriverMessage> messages,
                                            const std::vector<DriverMessage>& usual) {
  std::erase_if(messages, [&](const DriverMessage& message) {
    return std::ranges::any_of(
        usual, [&](const DriverMessage& other) { return other.kind == message.kind && other.call == message.call; });
  });
  return messages;
}

std::string message_line(const DriverMessage& message) {
  const std::map<std::string, std::string> titles = {{"gl_error", "GL error"},
                                                     {"compile_log", "shader compile log"},
                                                     {"link_log", "program link log"},
                                                     {"validation", "Vulkan validation error"}};
  const std::string title = titles.contains(message.kind) ? titles.at(message.kind) : message.kind;
  const std::string repeats = message.count > 1 ? fmt::format(" ({} times)", message.count) : "";
  return Error({.call = message.call, .function = message.function},
               fmt::format("{}{}: {}", title, repeats, trim(message.text)))
      .what();
}

Replay replay(const ReplayJob& job) { return replay(job, Replayers::built_in()); }

Replay replay(const ReplayJob& job, const Replayers& replayers) {
  Replay result;
  std::optional<Session> session;
  record_failure(result, [&] {
    const Replayer& replayer = replayers.find(job.task.trace, job.task.spec.replayer);
    if (!job.driver.remotes.empty() && !replayer.traits().runs_in_worker) {
      fail_at({job.task.trace}, "the outside tool {} replays this trace, and is local only: it cannot run on a remote",
              replayer.traits().name);
    }
    open_for_reading(job.task.trace);
    produce_pictures(replayer, session.emplace(job, result));
    prove_and_judge(*session);
  });
  if (session) record_failure(result, [&] { add_account(*session); });
  return result;
}

}  // namespace retrace
