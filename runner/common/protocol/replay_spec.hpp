#pragma once

#include <optional>
#include <string>

#include "base/json_fwd.hpp"

namespace retrace {

/// All that decides the picture of a trace on a driver. It travels whole from the manifest or the command line to the
/// driver and into the result, and is compared whole.
struct ReplaySpec {
  std::optional<CallNumber> target_call;  ///< Nothing means the last frame.
  int width = 0;                          ///< These fix the window's size; with 0 it follows the trace.
  int height = 0;
  bool snapshot_window = false;       ///< The picture shows the window, even where a framebuffer object is bound.
  std::optional<int> window_samples;  ///< In place of what the trace asks for.
  bool coherent_as_flush = false;     ///< Persistent explicit-flush maps act as coherent.
  bool single_thread = false;  ///< All traced threads share one current context, as in `eglretrace --singlethread`.
  std::string replayer;        ///< Empty picks by the trace's extension.

  bool operator==(const ReplaySpec&) const = default;
  RETRACE_FIELDS(target_call, width, height, snapshot_window, window_samples, coherent_as_flush, single_thread,
                 replayer)
};

}  // namespace retrace
