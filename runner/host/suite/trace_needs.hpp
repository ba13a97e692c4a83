#pragma once

#include "base/error.hpp"
#include "manifest/requirements.hpp"

namespace retrace {

/// What an apitrace GL trace needs of a driver: the versions of its contexts and shaders, and what provides its
/// functions. It errs towards too little, since a row that fails is noticed and one that is skipped may not be.
Requirements needs_of_trace(const fs::path& trace);

}  // namespace retrace
