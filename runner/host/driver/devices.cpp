#include "driver/devices.hpp"

#include <algorithm>

#include "driver/worker.hpp"

namespace retrace {
namespace {

constexpr Seconds kProbeLimit{120};

}  // namespace

bool runs_on_cpu(const std::string& name) {
  return std::ranges::any_of(Strings{"llvmpipe", "softpipe", "swiftshader"},
                             [text = to_lower(name)](const std::string& part) { return contains(text, part); });
}

std::size_t find_device(const Strings& names, const std::string& wanted, std::string_view api) {
  // A longer number is part of a name, as in "Radeon RX 6600".
  const std::optional<std::int64_t> index = wanted.size() <= 2 ? parse_integer(wanted) : std::nullopt;
  Strings listed;
  for (const std::string& name : names) {
    const bool fits = index ? *index == std::ssize(listed) : contains(to_lower(name), to_lower(wanted));
    if (fits && !name.empty()) return listed.size();
    listed.push_back(fmt::format("{}: {}", listed.size(), name.empty() ? "does not start" : name));
  }
  fail("there is no {} device '{}'; the devices are {}", api, wanted, listed.empty() ? "none" : join(listed, "; "));
}

bool names_device(const std::string& renderer, const std::string& device_name) {
  return contains(to_lower(renderer), to_lower(device_name.substr(0, device_name.find(" ("))));
}

EglFacts ask_egl(Machine& machine, const Environment& environment, const DriverRequest& request) {
  DriverLog log;
  Worker worker(machine, environment, request, log);
  worker.start({.task = Start::Task::describe_egl});
  return worker.expect<EglFacts>(Deadline(kProbeLimit));
}

Strings list_egl_devices(Machine& machine, const Environment& environment, DriverRequest request) {
  constexpr int kMostDevices = 64;
  Strings names(std::clamp(ask_egl(machine, environment, request).device_count, 0, kMostDevices));
  for (std::size_t index = 0; index < names.size(); ++index) {
    request.device = static_cast<int>(index);
    DriverLog log;
    Worker worker(machine, environment, request, log);
    try {
      worker.start({.task = Start::Task::identify});
      worker.expect<Done>(Deadline(kProbeLimit));
      names[index] = worker.driver().renderer;
    } catch (const WorkerLost&) {
      throw;
    } catch (const Error&) {  // Mesa also lists the GPUs that it has no driver for.
    }
  }
  return names;
}

}  // namespace retrace
