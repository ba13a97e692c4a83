#include "debugger/bisect_side.hpp"

#include <utility>

#include "base/json.hpp"

namespace retrace {

BisectSide::BisectSide(std::string title, const Driver& driver, Seconds timeout)
    : title_(std::move(title)), timeout_(timeout), run_(driver) {}

void BisectSide::start(const ReplayTask& task, const BisectStops& stops) {
  worker_.reset();
  worker_ = std::make_unique<WorkerProcess>(run_.environment(), run_.log());
  worker_->send({{"task", "bisect"}, {"libraries", run_.libraries()}, {"replay", task}, {"stops", stops}});
}

void BisectSide::go(bool to_pass_end) { worker_->send({{"type", "go"}, {"to_pass_end", to_pass_end}}); }

std::string BisectSide::named(const std::string& message) const {
  return fmt::format("on the {} side, {}", title_, message);
}

Json BisectSide::receive(Image& image) {
  const Deadline deadline(timeout_);
  Json packet;
  try {
    for (worker_->receive(packet, image, deadline); packet.at("type") == "driver";) {
      facts_ = packet.at("driver");
      run_.prove_renderer(facts_.renderer);
      worker_->receive(packet, image, deadline);
    }
  } catch (const DriverLost& lost) {
    throw DriverLost(lost.outcome(), {}, named(lost.what() + run_.circumstances()));
  } catch (const Error& error) {
    fail("{}", named(error.what()));
  }
  if (packet.at("type") != "failed") return packet;
  const std::string message = named(packet.value("message", "") + run_.circumstances());
  if (packet.value("replay_in_full", false)) throw FastForwardRefused(message);
  fail("{}", message);
}

std::optional<BisectStop> BisectSide::await_stop() {
  Image none;
  const Json packet = receive(none);
  if (!std::exchange(has_noted_threads_, true)) run_.note_threads(*worker_);
  return packet.at("type") == "stop" ? std::optional(packet.at("stop").get<BisectStop>()) : std::nullopt;
}

OutputValues BisectSide::values(const RenderOutput& output, bool before) {
  if (!output.trouble.empty()) return {output};
  worker_->send({{"type", "values"}, {"output", output.name}, {"before", before}});
  Image image;
  receive(image);
  const std::int64_t size =
      std::int64_t{output.width} * output.height * output.channels * (output.type == RenderOutput::Type::bytes ? 1 : 4);
  if (size <= 0 || std::ssize(image.pixels) < size) fail("{}", named("the worker sent a damaged packet"));
  return {output, std::move(image.pixels)};
}

RenderFacts BisectSide::describe(bool locate) {
  worker_->send({{"type", "describe"}, {"locate", locate}});
  Image none;
  return receive(none).at("render");
}

void BisectSide::prove_mode() {
  try {
    if (run_.proves_by_log()) worker_->let_exit();
    run_.prove_mode();
  } catch (const Error& error) {
    fail("{}", named(error.what()));
  }
}

}  // namespace retrace
