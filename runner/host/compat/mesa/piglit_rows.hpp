#pragma once

#include <string>
#include <vector>

#include "compat/mesa/piglit_file.hpp"
#include "manifest/row.hpp"

namespace retrace {

/// The driver on which piglit's users expect a trace to run: the one that their environment gives them. The backend
/// is DirectVulkan for the Vulkan formats, and where the device's name or the environment asks for Zink.
Driver piglit_driver(const fs::path& trace, const std::string& device_name, const DriverChoice& choice);

/// `given`, or else PIGLIT_REPLAY_DEVICE_NAME.
std::string piglit_device_name(const std::string& given);

/// The rows of a list for one device, without the traces that its labels drop.
std::vector<Row> piglit_rows(const PiglitFile& file, const LoadOptions& options);

}  // namespace retrace
