#pragma once

#include <string>
#include <vector>

#include "catalog/row.hpp"

namespace retrace {

/// The driver on which piglit's users expect a trace to run: the one that their environment gives them. The backend
/// is DirectVulkan for the Vulkan formats, and where the device's name or the environment asks for Zink.
Driver piglit_driver(const fs::path& trace, const std::string& device_name, const DriverChoice& choice);

/// The rows of a traces.yml for one device, without the traces that its labels drop.
std::vector<Row> load_piglit_rows(const fs::path& manifest, const LoadOptions& options);

}  // namespace retrace
