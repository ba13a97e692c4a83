#pragma once

#include <optional>
#include <string>

#include "gl/features.hpp"
#include "model/function.hpp"

namespace retrace {

/// The function of gl.xml that has this name or does its work, since apitrace records a few that gl.xml lacks. Null
/// where there is none.
const Function* function_recorded_as(const std::string& name);

/// A function that takes the same arguments as another, but for one count of samples.
struct PlainerFunction {
  const Function* function = nullptr;
  std::size_t dropped_argument = 0;
};

/// For a vendor's kind of multisampling that this driver lacks. The picture then differs only at edges.
std::optional<PlainerFunction> plainer_multisampling(const Function& function, const Features& features);

}  // namespace retrace
