#pragma once

#include "manifest/driver.hpp"

namespace retrace {

/// The backends and lanes of a libMobileGL.so, with the variables and the log gates of MobileGL's own tests.
Presets mobilegl_presets(const fs::path& library);

}  // namespace retrace
