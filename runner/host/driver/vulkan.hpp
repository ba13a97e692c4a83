#pragma once

#include <string>

#include "driver/machine.hpp"

namespace retrace {

/// What the Vulkan loader offers in this environment. It is asked in a worker, since it loads every driver.
VulkanFacts list_vulkan(Machine& machine, const Environment& environment);

/// The device that `wanted` names, by index or by part of its name; without one, the first, or with `software` the
/// first that runs on the CPU. The Error lists the devices, or says what to install.
VulkanDevice choose_device(const VulkanFacts& vulkan, const std::string& wanted, bool software);

/// Makes `device` the only one that a Vulkan program sees, and the one that Zink takes.
void select_device(const VulkanDevice& device, Environment& environment);

/// Has the loader log each device that is opened, for LogFindings::opened_devices().
void report_opened_devices(Environment& environment);

/// Switches the validation layer on. Throws if it is not installed.
void enable_validation(Machine& machine, const VulkanFacts& vulkan, Environment& environment);

}  // namespace retrace
