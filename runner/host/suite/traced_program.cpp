#include "suite/traced_program.hpp"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <utility>

#include "driver/deadline.hpp"
#include "model/frames.hpp"
#include "suite/safe_signal.hpp"
#include "trace/reader.hpp"

namespace retrace {

namespace {

pid_t parent_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) return static_cast<pid_t>(parse_integer(trim(line.substr(5))).value_or(0));
  }
  return 0;
}

}  // namespace

TraceSoFar read_so_far(const fs::path& trace) {
  TraceSoFar found;
  FrameEnds ends;
  try {
    TraceReader reader(trace);
    while (const Call* call = reader.next()) {
      found.has_context = found.has_context || matches_glob(call->name(), "*Make*Current*");
      ends.add(*call);
    }
  } catch (const Error&) {
    // Its first chunk is not written yet.
  }
  found.frames = found.has_context ? ends.calls().size() : 0;
  found.has_swaps = ends.has_swaps();
  return found;
}

TracedProgram::TracedProgram(Launch launch, const std::string& api, fs::path trace) : trace_(std::move(trace)) {
  auto [watched, held] = make_pipe();
  lifeline_ = std::move(watched);
  launch.descriptors = {held.get()};
  Strings wrapper = {"apitrace", "trace", "--api", api, "--output", fs::absolute(trace_), "--"};
  // apitrace writes out its buffer at any signal, and lets the program go on if that started with the signal ignored.
  if (const std::string& name = launch.command.at(0); !contains(name, "=")) {  // env would take it for a variable.
    wrapper.insert(wrapper.end(), {"env", "--ignore-signal=USR1", "--"});
    program_ = find_program(name).value_or("");
  }
  launch.command.insert(launch.command.begin(), wrapper.begin(), wrapper.end());
  group_ = ::getpgid(apitrace_.emplace(launch).id());
}

bool TracedProgram::is_all_gone(Seconds limit) const {
  pollfd end{.fd = lifeline_.get()};
  return ::poll(&end, 1, static_cast<int>(limit.count() * 1000)) > 0;
}

std::uintmax_t TracedProgram::trace_size() const {
  std::error_code missing;
  const std::uintmax_t size = fs::file_size(trace_, missing);
  return missing ? 0 : size;
}

std::optional<pid_t> TracedProgram::find_writer() const {
  std::error_code gone;
  for (const fs::directory_entry& process : fs::directory_iterator("/proc")) {
    const auto id = static_cast<pid_t>(parse_integer(process.path().filename().native()).value_or(0));
    if (id == 0 || ::getpgid(id) != group_) continue;
    for (fs::directory_iterator file(process.path() / "fd", gone), end; !gone && file != end; file.increment(gone)) {
      if (std::error_code closed; fs::equivalent(file->path(), trace_, closed)) return id;
    }
  }
  return std::nullopt;
}

void TracedProgram::flush(pid_t writer) {
  const std::uintmax_t before = trace_size();
  if (!signal_at_safe_moment(writer, writer, SIGUSR1)) return;
  for (const Deadline flushed(Seconds(1)); trace_size() == before && !flushed.passed();) {
    if (is_all_gone(Seconds(0.02))) break;
  }
}

void TracedProgram::flush_before_stop() {
  // Of a program that writes that fast, the trace lacks a moment at most.
  const bool is_busy = std::chrono::steady_clock::now() - last_growth_ < Seconds(0.3) && growths_ > 2;
  if (const auto writer = is_busy ? std::nullopt : find_writer()) flush(*writer);
}

/// apitrace writes a megabyte at a time, which may take a small program minutes. A busy one needs no signal, and
/// what a launcher started would die of it: apitrace catches the signal in the launcher, and so it is no longer ignored
/// after an exec.
bool TracedProgram::catch_up(Seconds lag) {
  const auto now = std::chrono::steady_clock::now();
  if (const auto writer = trace_size() == size_ && now - last_growth_ >= lag ? find_writer() : std::nullopt) {
    std::error_code gone;
    if (fs::equivalent(fmt::format("/proc/{}/exe", *writer), program_, gone) && parent_of(*writer) == apitrace_->id())
      flush(*writer);
  }
  const std::uintmax_t size = trace_size();
  if (std::exchange(size_, size) == size) return false;
  growths_ = now - last_growth_ < Seconds(0.3) ? growths_ + 1 : 0;
  last_growth_ = now;
  return true;
}

/// apitrace loses its buffer to SIGKILL. The program is its child or a later descendant, so the whole group is asked.
void TracedProgram::stop() {
  const std::optional<pid_t> writer = find_writer();
  if (group_ > 1 && !(writer && signal_at_safe_moment(*writer, -group_, SIGTERM))) ::kill(-group_, SIGTERM);
  is_all_gone(Seconds(30));
}

}  // namespace retrace
