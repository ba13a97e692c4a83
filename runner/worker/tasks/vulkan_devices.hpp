#pragma once

#include "protocol/devices.hpp"

namespace retrace {

/// Asks the Vulkan loader, which only this task loads. Throws an Error that says what to install if it is missing.
VulkanFacts list_vulkan_devices();

}  // namespace retrace
