#include "machine/running_helper.hpp"

#include <unistd.h>

namespace retrace {
namespace {

constexpr Seconds kHelperStartLimit{60};
constexpr Seconds kHelperTick{0.002};

}  // namespace

RunningHelper::RunningHelper(const HelperProcess& helper, OutputPipe& output)
    : name_(helper.command.at(0)), socket_(helper.socket) {
  if (!find_program(name_)) {
    fail("the lane's helper {} is missing{}{}", name_, helper.install_hint.empty() ? "" : "; ", helper.install_hint);
  }
  if (!socket_.empty()) turn_.emplace(socket_);
  process_.emplace(Launch{.command = helper.command, .environment = helper.environment, .output = output.inlet()});
  for (const auto start = std::chrono::steady_clock::now(); turn_ && !listens();) {
    if (const auto end = ending(kHelperTick)) fail("{} before it listened on {}", *end, socket_);
    output.pass_on();
    if (std::chrono::steady_clock::now() - start > kHelperStartLimit)
      fail("{} did not listen on {} within {:g} s", name_, socket_, kHelperStartLimit.count());
  }
}

std::string RunningHelper::describe() const { return fmt::format("{} runs in pid {}", name_, process_->id()); }

void RunningHelper::prove() {
  if (const auto end = ending(Seconds::zero())) fail("{} during the replay", *end);
  if (turn_ && !listens()) fail("{} no longer listens on {}", name_, socket_);
}

std::optional<std::string> RunningHelper::ending(Seconds patience) {
  const std::optional<ExitStatus> status = process_->wait(patience);
  if (!status) return std::nullopt;
  return fmt::format("{} {}", name_, status->describe());
}

bool RunningHelper::listens() {
  const std::optional<pid_t> listener = turn_->listener();
  if (!listener) return false;
  // The helper may be a script, whose children share its process group.
  if (::getpgid(*listener) != ::getpgid(process_->id())) {
    fail_at({socket_}, "process {} listens here, and not the {} that retrace started", *listener, name_);
  }
  return true;
}

}  // namespace retrace
