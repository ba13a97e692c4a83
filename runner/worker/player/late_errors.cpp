#include "player/late_errors.hpp"

#include <algorithm>
#include <set>

#include "trace/reader.hpp"

namespace retrace {

void find_calls_of_late_errors(Caller& caller, Display& display, const ReplayTask& task,
                               std::vector<DriverMessage>& messages) {
  const auto is_late = [](const DriverMessage& message) { return message.kind == "gl_error" && !message.call; };
  if (std::none_of(messages.begin(), messages.end(), is_late)) return;

  TraceReader reader(task.trace);
  GlReplayer::Settings in_step = settings_of(task);
  in_step.check_every_call = true;
  GlReplayer replayer(display, std::move(in_step));
  std::set<CallNumber> targets(task.calls.begin(), task.calls.end());
  std::size_t known = 0;
  while (const Call* call = targets.empty() ? nullptr : reader.next()) {
    caller.enter(*call);
    replayer.run(*call);
    targets.erase(call->number);
    if (replayer.messages().size() == known) continue;
    const std::vector<GlMessage> heard = replayer.messages().all();
    for (; known < heard.size(); ++known) {
      for (DriverMessage& message : messages) {
        if (!is_late(message) || message.text != heard[known].text) continue;
        message.call = heard[known].call;
        message.function = heard[known].function;
      }
    }
    if (std::none_of(messages.begin(), messages.end(), is_late)) return;
  }
}

}  // namespace retrace
