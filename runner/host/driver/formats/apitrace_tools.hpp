#pragma once

#include <cstdint>
#include <vector>

#include "driver/formats/tool_runner.hpp"

// What apitrace's programs have in common, on Linux and under Wine.

namespace retrace {

constexpr OutsideTool kEglretrace{"eglretrace", "eglretrace", "replays the cases with `replayer: apitrace`",
                                  "install the package apitrace"};

/// The last call that `apitrace dump --calls=frame` lists.
CallNumber last_listed_frame(ToolRunner& tools, const Strings& apitrace);

/// Sets what an option of eglretrace asks for. False for one that changes no picture, or that retrace lacks.
bool read_eglretrace_option(const std::string& option, ReplaySpec& spec);

/// Runs a retracer once, and puts the snapshot of each call into the session's result.
void take_snapshots(ToolRunner& tools, const Strings& retracer, const std::vector<CallNumber>& calls,
                    const Environment& environment);

/// What eglretrace needs to find a window system. That is none at all, unless the user asks for one.
Environment eglretrace_environment(ToolRunner& tools);

/// The nanoseconds that the GPU took for each frame, with the last frame replayed `loops` more times.
/// Empty where eglretrace cannot measure them, as in an ES context.
std::vector<std::int64_t> gpu_frame_times(ToolRunner& tools, std::int64_t loops);

}  // namespace retrace
