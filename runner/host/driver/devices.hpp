#pragma once

#include <string>

#include "driver/machine.hpp"

namespace retrace {

/// Whether a renderer or device of this name runs on the CPU.
bool runs_on_cpu(const std::string& name);

/// The index of the device that `wanted` names, by its index or by part of its name. The Error lists the devices.
std::size_t find_device(const Strings& names, const std::string& wanted, std::string_view api);

/// Whether a renderer string speaks of the device. Layers above it may have shortened the name.
bool names_device(const std::string& renderer, const std::string& device_name);

EglFacts ask_egl(Machine& machine, const Environment& environment, const DriverRequest& request);

/// The renderer of each EGL device, or nothing for one that does not start. Not every EGL has names for them.
Strings list_egl_devices(Machine& machine, const Environment& environment, DriverRequest request);

}  // namespace retrace
