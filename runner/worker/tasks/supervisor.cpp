#include "tasks/supervisor.hpp"

#include <poll.h>

#include <map>

#include "machine/services.hpp"
#include "tasks/task_process.hpp"

namespace retrace {
namespace {

using Tasks = std::map<std::uint32_t, TaskProcess>;

void await_news(const HostLine& host, const OutputPipe& helper_output, const Tasks& tasks) {
  std::vector<pollfd> entries = {{host.descriptor(), POLLIN}, {helper_output.descriptor(), POLLIN}};
  auto limit = TaskProcess::kProgressInterval;
  for (const auto& [stream, task] : tasks) {
    task.add_descriptors(entries);
    if (task.is_ending()) limit = std::chrono::milliseconds(1);
  }
  ::poll(entries.data(), entries.size(), static_cast<int>(limit.count()));
}

}  // namespace

void supervise(Channel channel) {
  HostLine host(std::move(channel));
  const ProcessGroup drivers;
  MachineServices services(host);
  Tasks tasks;
  while (!host.is_closed()) {
    await_news(host, services.helper_output(), tasks);
    services.helper_output().pass_on();
    for (auto task = tasks.begin(); task != tasks.end();)
      task = task->second.relay() ? std::next(task) : tasks.erase(task);

    std::optional<Packet> packet = host.receive(Seconds::zero());
    if (!packet) continue;
    const std::uint32_t stream = packet->stream;
    if (stream == kMachineStream) {
      services.answer(std::move(*packet));
    } else if (packet->is<Start>()) {
      tasks.try_emplace(stream, host, stream, std::get<Start>(decode(std::move(*packet))), drivers);
    } else if (const auto task = tasks.find(stream); task != tasks.end()) {  // Else its process has ended.
      task->second.take(*packet);
    }
  }
}

}  // namespace retrace
