#pragma once

#include <optional>
#include <string>

#include "driver/machine.hpp"
#include "manifest/driver.hpp"

namespace retrace {

// How to reach Mesa and one of its drivers, and how to tell that they answered. Mesa falls back in silence.

/// Whether the variables ask for a driver of Mesa's that runs on the CPU.
bool asks_for_software(const Environment& environment);

/// Adds what a choice among Mesa's drivers needs to take effect: that glvnd asks no other vendor first, and that Mesa
/// passes over the GPU.
void reach_mesa(Machine& machine, Environment& environment);

/// Points the loaders at the driver's Mesa tree, which is on its machine. Throws an Error if there is no Mesa in it.
void use_mesa_tree(Machine& machine, const Driver& driver, Environment& environment);

/// Why the renderer is not that of the driver which the variables name, as the end of a sentence about it.
std::optional<std::string> other_than_named(const Driver& driver, const Environment& environment,
                                            const std::string& renderer);

/// Throws an Error if the `libraries` that a process loaded are of another Mesa than was asked for, or of none.
void prove_mesa_libraries(Machine& machine, const Driver& driver, const Strings& libraries);

/// The same for the file of one Vulkan driver.
void prove_vulkan_library(Machine& machine, const Driver& driver, const fs::path& library);

}  // namespace retrace
