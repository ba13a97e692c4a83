#pragma once

#include <string>
#include <vector>

#include "driver/replayer.hpp"
#include "manifest/driver.hpp"

namespace retrace {

/// One thing that `retrace doctor` looked at.
struct Diagnosis {
  std::string name;
  bool ok = false;
  std::string detail;         ///< What was found, or what is wrong and what to install.
  bool lacks_thread = false;  ///< All that is wrong is that the driver has no thread for the lane.
  bool lost_remote = false;   ///< No worker answered to the end.
};

/// Starts a bare context on the driver and holds it against all of its proof.
Diagnosis examine_driver(const Driver& driver);

/// One for each device, or one that says why there is none. An empty `remote` is this machine.
std::vector<Diagnosis> examine_vulkan_devices(const std::string& remote);
std::vector<Diagnosis> examine_egl_devices(const std::string& remote);

/// The outside programs that some trace formats need.
std::vector<Diagnosis> examine_tools(const Replayers& replayers);

}  // namespace retrace
