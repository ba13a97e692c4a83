#include "debugger/bisect_side.hpp"

namespace retrace {

BisectSide::BisectSide(std::string title, const Driver& driver, Seconds timeout)
    : title_(std::move(title)), timeout_(timeout), run_(driver), worker_(run_.start_worker()) {}

template <class Work>
auto BisectSide::named(const Work& work) {
  const auto text = [&](const Error& error) { return fmt::format("on the {} side, {}", title_, error.what()); };
  try {
    return work(Deadline(timeout_));
  } catch (const DriverLost& lost) {
    throw DriverLost(lost.outcome(), {}, text(lost) + run_.circumstances());
  } catch (const TaskFailed& failed) {
    fail("{}{}", text(failed), run_.circumstances());
  } catch (const Error& error) {
    fail("{}", text(error));
  }
}

void BisectSide::start(const ReplayTask& task, const BisectStops& stops) {
  worker_->start({.task = Start::Task::bisect, .replay = task, .stops = stops});
}

void BisectSide::go(bool to_pass_end) { worker_->send(Go{to_pass_end}); }

std::optional<BisectStop> BisectSide::await_stop() {
  return named([&](const Deadline& deadline) -> std::optional<BisectStop> {
    Message message = worker_->receive(deadline);
    if (std::holds_alternative<Done>(message)) return std::nullopt;
    return Worker::as<BisectStop>(std::move(message));
  });
}

OutputValues BisectSide::values(const RenderOutput& output, bool before) {
  if (!output.trouble.empty()) return {output};
  worker_->send(AskValues{output.name, before});
  return named([&](const Deadline& deadline) {
    OutputValues values{output, worker_->expect<OutputBytes>(deadline).bytes};
    const std::int64_t size = std::int64_t{output.width} * output.height * output.channels *
                              (output.type == RenderOutput::Type::bytes ? 1 : 4);
    if (size <= 0 || std::ssize(values.bytes) < size) fail("retrace-worker sent too few values");
    return values;
  });
}

RenderFacts BisectSide::describe() {
  worker_->send(AskRender());
  return named([&](const Deadline& deadline) { return worker_->expect<RenderFacts>(deadline); });
}

void BisectSide::prove_mode() {
  named([&](const Deadline& deadline) {
    worker_->await_shutdown(deadline);
    run_.prove_mode();
  });
}

}  // namespace retrace
