#include "player/host_link.hpp"

#include <link.h>

#include <fstream>
#include <utility>

#include "base/process.hpp"

namespace retrace {
namespace {

ProcessFacts this_process() {
  ProcessFacts facts;
  for (const fs::path& thread : threads_of("/proc/self")) {
    if (std::string name; std::getline(std::ifstream(thread / "comm"), name)) facts.threads.push_back(name);
  }
  const auto add_library = [](dl_phdr_info* library, std::size_t, void* paths) {
    if (library->dlpi_name[0] != '\0') static_cast<Strings*>(paths)->emplace_back(library->dlpi_name);
    return 0;
  };
  ::dl_iterate_phdr(add_library, &facts.libraries);
  return facts;
}

}  // namespace

void HostLink::send(Message message) {
  if (!channel_.send(std::move(message))) fail("the host is gone");
}

Message HostLink::receive() {
  while (!waiting_) {
    if (channel_.is_closed()) fail("the host is gone");
    waiting_ = channel_.receive(Seconds(3600));
  }
  return decode(*std::exchange(waiting_, std::nullopt));
}

bool HostLink::has_spoken() {
  if (!waiting_) waiting_ = channel_.receive(Seconds::zero());
  return waiting_.has_value();
}

void HostLink::announce(const Context& context) {
  if (!driver_.version.empty()) return;
  const Features& features = context.features;
  driver_ = {features.renderer, features.vendor, features.version, name_of(features.profile), context.reports_errors};
  extensions_.assign(features.extensions.begin(), features.extensions.end());
  describe_process();
}

void HostLink::describe_process() {
  if (!driver_.version.empty()) send(DriverSeen{driver_, this_process(), extensions_});
}

void HostLink::finish(ReplayReport report) {
  describe_process();
  send(Done{std::move(report)});
}

}  // namespace retrace
