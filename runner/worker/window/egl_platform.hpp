#pragma once

#include <epoxy/egl.h>

#include <string>
#include <string_view>

#include "protocol/tasks.hpp"
#include "window/library.hpp"

namespace retrace {

/// An initialised display that needs no screen. Throws an Error if none starts.
EGLDisplay open_egl_display(const Library& library, const DriverRequest& request);

bool egl_offers(EGLDisplay display, std::string_view extension);
/// Such as "EGL_BAD_MATCH".
std::string last_egl_error();

}  // namespace retrace
