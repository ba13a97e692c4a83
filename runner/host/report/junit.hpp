#pragma once

#include <string>

#include "report/report.hpp"

namespace retrace {

/// JUnit XML with one test suite for each backend and lane.
std::string junit_xml(const Report& report);

}  // namespace retrace
