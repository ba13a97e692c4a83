#pragma once

#include <string>
#include <vector>

#include "catalog/driver.hpp"
#include "replay/replayer.hpp"

namespace retrace {

/// One thing that `retrace doctor` looked at.
struct Finding {
  std::string name;
  bool ok = false;
  std::string detail;  ///< What was found, or what is wrong and what to install.
};

/// Starts a bare context on the driver and holds it against all of its proof.
Finding examine_driver(const Driver& driver);

/// One finding for each device, or one that says why there is none.
std::vector<Finding> examine_vulkan_devices(const Environment& environment);

/// The outside programs that some trace formats need.
std::vector<Finding> examine_tools(const Replayers& replayers);

}  // namespace retrace
