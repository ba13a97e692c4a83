#include <sched.h>

#include <utility>

#include "base/process.hpp"
#include "probe/timed_frame.hpp"
#include "tasks/tasks.hpp"

namespace retrace {
namespace {

/// Processor time depends on the core, and on which of the threads happen to run at once: on a busy machine that made
/// two equal processes differ by 8%, and by 1% on one core. Where the system refuses, the interval is only wider.
void move_all_threads_to(std::size_t core) {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  core %= CPU_COUNT(&allowed);
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  for (int number = 0; CPU_COUNT(&chosen) == 0; ++number) {
    if (CPU_ISSET(number, &allowed) && core-- == 0) CPU_SET(number, &chosen);
  }
  for (const fs::path& thread : threads_of("/proc/self"))
    ::sched_setaffinity(std::stoi(thread.filename()), sizeof chosen, &chosen);
}

}  // namespace

void time_frame(HostLink& host, const Start& start) {
  TimedFrame frame(host, start);
  if (start.timing == Timing::cold) return host.send(frame.run_cold());
  const FrameReady ready = frame.prepare();
  host.send(ready);
  bool is_on_one_core = false;
  while (ready.no_loop_because.empty()) {
    const Message message = host.receive();
    const auto* order = std::get_if<TimeFrame>(&message);
    if (order == nullptr) continue;
    if (!order->on_gpu && !std::exchange(is_on_one_core, true)) move_all_threads_to(order->core);
    host.send(frame.time(*order));
  }
}

}  // namespace retrace
