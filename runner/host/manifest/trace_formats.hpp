#pragma once

#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace retrace {

/// Where the traces of one format can run. A backend or a lane of a manifest counts as the preset that it extends.
struct FormatSupport {
  std::string name;
  Strings backends;
  Strings lanes;
};

/// By the trace's extension, the case's `replayer` and, for a RenderDoc capture that lies there unpacked, its header.
/// A format that is not known here may run anywhere: whether it exists is for the replayers to say.
FormatSupport format_support(const fs::path& trace_file, std::string_view replayer);

/// Whether the name ends as those of one of these formats do.
bool is_trace_name(const fs::path& file);

}  // namespace retrace
