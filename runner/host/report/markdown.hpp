#pragma once

#include <string>

#include "report/report.hpp"

namespace retrace {

/// A summary for a CI job or a merge request. However many rows fail, it stays under GitHub's limit of 1 MiB.
std::string markdown_summary(const Report& report);

}  // namespace retrace
