#pragma once

#include "driver/formats/tool_settings.hpp"
#include "protocol/replay_spec.hpp"

namespace retrace {

/// The Error for a trace, an option or a checksum that piglit or gpu-trace-perf can take, and retrace cannot.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// What the options for eglretrace ask for: those of PIGLIT_REPLAY_OPTIONS, and then a list's `replay_args`.
/// Throws Unsupported for one that retrace cannot honour, and for one of ANGLE's traces.
ReplaySpec piglit_spec(const fs::path& trace, const ToolSettings& settings, const Strings& replay_arguments = {});

}  // namespace retrace
