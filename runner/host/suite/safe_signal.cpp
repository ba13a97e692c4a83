#include "suite/safe_signal.hpp"

#include <csignal>
#include <fstream>
#include <map>
#include <thread>

#include "driver/deadline.hpp"

namespace retrace {
namespace {

constexpr Seconds kGlance{0.002};

/// Both are 0 while the thread runs, and where the system does not tell.
struct Position {
  std::uint64_t stack = 0;
  std::uint64_t instruction = 0;
};

/// The stack pointers of threads.
using Sleepers = std::map<fs::path, std::uint64_t>;

std::string first_line(const fs::path& file) {
  std::string line;
  std::ifstream stream(file);
  std::getline(stream, line);
  return line;
}

/// The letter that ps shows, with X for a thread that is gone.
std::string state_of(const fs::path& thread) {
  const std::string status = first_line(thread / "stat");
  const std::size_t name_end = status.rfind(") ");
  return name_end == std::string::npos ? "X" : status.substr(name_end + 2, 1);
}

Position position_of(const fs::path& thread) {
  const Strings words = split(first_line(thread / "syscall"), ' ');
  if (words.size() < 3) return {};
  return {std::stoull(words[words.size() - 2], nullptr, 16), std::stoull(words.back(), nullptr, 16)};
}

/// malloc never sleeps while it has its lock.
Sleepers sleepers_of(const fs::path& process) {
  Sleepers sleepers;
  for (const fs::path& thread : threads_of(process)) {
    if (state_of(thread) == "S") sleepers[thread] = position_of(thread).stack;
  }
  return sleepers;
}

bool is_in_libc_or_apitrace(const fs::path& thread, std::uint64_t address) {
  std::ifstream maps(thread / "maps");
  for (std::string line; std::getline(maps, line);) {
    if (address < std::stoull(line.substr(line.find('-') + 1), nullptr, 16))
      return matches_glob(line, "*/libc[.-]*") || matches_glob(line, "*trace.so");
  }
  return false;
}

bool has_stopped_safely(const fs::path& process, const Sleepers& before, const Deadline& limit) {
  for (const fs::path& thread : threads_of(process)) {
    for (; !contains("TtZX", state_of(thread)); std::this_thread::sleep_for(kGlance / 10)) {
      if (limit.passed()) return false;
    }
    const Position now = position_of(thread);
    const bool still_sleeps = before.contains(thread) && before.at(thread) == now.stack;
    if (!still_sleeps && is_in_libc_or_apitrace(thread, now.instruction)) return false;
  }
  return true;
}

}  // namespace

bool signal_at_safe_moment(pid_t traced, pid_t target, int signal) {
  const fs::path process = fmt::format("/proc/{}", traced);
  for (const Deadline limit(Seconds(3)); !limit.passed(); std::this_thread::sleep_for(kGlance)) {
    const Sleepers sleepers = sleepers_of(process);
    if (::kill(traced, SIGSTOP) != 0) break;
    const bool is_safe = has_stopped_safely(process, sleepers, limit);
    if (is_safe) ::kill(target, signal);
    ::kill(traced, SIGCONT);
    if (is_safe) return true;
  }
  return false;
}

}  // namespace retrace
