#pragma once

#include <string>

#include "base/error.hpp"

namespace retrace {

/// One of retrace's programs, found from the running one, so that a build folder or an installation can be moved.
/// A build has them all in one folder; an installation has some in bin and the rest in libexec/retrace.
fs::path find_own_program(const std::string& name);

}  // namespace retrace
