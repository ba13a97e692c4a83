#pragma once

#include "manifest/driver.hpp"

namespace retrace {

const Strings& preset_backend_names();
const Strings& preset_lane_names();

/// The built-in backend of Mesa, or of whatever else the system has. An empty name gives the base of a backend that
/// extends none. With `has_library`, a library of the user's answers in its place.
DriverPart system_backend(const std::string& name, bool has_library);
DriverPart system_lane(const std::string& name, const std::string& backend);

/// What `software_drivers` adds to a built-in backend.
DriverPart software_part(const std::string& backend);

}  // namespace retrace
