#pragma once

#include <string_view>

#include "base/text.hpp"

namespace retrace {

/// Where the traces of one format can run. A backend or a lane of a manifest counts as the preset that it extends.
struct FormatSupport {
  std::string name;
  Strings backends;
  Strings lanes;
};

/// By the trace's extension and the case's `replayer`. A format that is not known here may run anywhere: whether it
/// exists is for the replayers to say. The result lives as long as the program.
const FormatSupport& format_support(std::string_view trace_file, std::string_view replayer);

}  // namespace retrace
