#include "driver/doctor.hpp"

#include "driver/devices.hpp"
#include "driver/driver_run.hpp"
#include "driver/vulkan.hpp"

namespace retrace {

Diagnosis examine_driver(const Driver& driver) {
  constexpr Seconds kLimit{120};
  const std::string name = driver.lane == "monolith" ? driver.backend : driver.backend + "." + driver.lane;
  try {
    DriverRun run(driver);
    const DriverFacts facts = run.identify(Deadline(kLimit));
    run.prove_mode();
    return {name, true, fmt::format("{}; {}", facts.renderer, facts.version)};
  } catch (const WorkerLost& error) {
    return {.name = name, .detail = error.what(), .lost_remote = true};
  } catch (const NoDriverThread& error) {
    return {name, false, error.what(), true};
  } catch (const Error& error) {
    return {name, false, error.what()};
  }
}

std::vector<Diagnosis> examine_vulkan_devices(const std::string& remote) {
  try {
    DriverLog log;
    Machine machine(remote, log);
    const VulkanFacts vulkan = list_vulkan(machine, machine.environment());
    choose_device(vulkan, {}, false);
    std::vector<Diagnosis> findings;
    findings.reserve(vulkan.devices.size());
    for (const VulkanDevice& device : vulkan.devices) {
      findings.push_back({std::to_string(findings.size()), true,
                          fmt::format("{}; {}, Vulkan {}", device.name, device.kind, device.version)});
    }
    return findings;
  } catch (const Error& error) {
    return {{"none", false, error.what()}};
  }
}

std::vector<Diagnosis> examine_egl_devices(const std::string& remote) {
  std::vector<Diagnosis> findings;
  try {
    DriverLog log;
    Machine machine(remote, log);
    for (const std::string& name : list_egl_devices(machine, machine.environment(), {})) {
      findings.push_back({std::to_string(findings.size()), !name.empty(), name.empty() ? "it does not start" : name});
    }
  } catch (const Error& error) {
    return {{"none", false, error.what()}};
  }
  if (findings.empty()) findings.push_back({"none", false, "EGL lists no device"});
  return findings;
}

std::vector<Diagnosis> examine_tools(const Replayers& replayers) {
  std::vector<Diagnosis> findings;
  for (const Tool& tool : replayers.tools()) {
    findings.push_back({tool.name, tool.found.has_value(),
                        tool.found ? fmt::format("{}; it {}", *tool.found, tool.purpose)
                                   : fmt::format("it {}; {}", tool.purpose, tool.install_hint)});
  }
  return findings;
}

}  // namespace retrace
