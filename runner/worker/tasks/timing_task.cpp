#include "probe/timed_frame.hpp"
#include "tasks/tasks.hpp"

namespace retrace {

void time_frame(HostLink& host, const Start& start) {
  TimedFrame frame(host, start);
  if (start.timing == Timing::cold) return host.send(frame.run_cold());
  const FrameReady ready = frame.prepare();
  host.send(ready);
  while (ready.no_loop_because.empty()) {
    const Message message = host.receive();
    if (const auto* order = std::get_if<TimeFrame>(&message)) host.send(frame.time(*order));
  }
}

}  // namespace retrace
