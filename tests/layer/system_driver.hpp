#pragma once

#include <GL/glcorearb.h>

#include <atomic>

#include "layer/exports.hpp"

namespace fault_layer {

/// Calls the system's driver. The arguments must have the types of the function's parameters.
template <class Result = void, class... Arguments>
Result call_system(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(system_function(name))(arguments...);
}

inline std::atomic<long> draws_since_read;

/// With the fault `mobilegl`, its version of a GL or EGL function. Null for most.
void* half_written_function(const char* name);

/// The layer's own version of a GL function, which sees the driver's names. Null for most.
void* hook_for(const char* name);

}  // namespace fault_layer
