#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/json_fwd.hpp"

namespace retrace {

/// What gives a window its size, its format and its frames. Checksums and goldens of other tools rest on eglretrace's.
enum class WindowRules : std::uint8_t { application, eglretrace };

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
  bool eglretrace_windows = false;
  std::string replayer;  ///< Empty picks by the trace's extension.

  /// For the lists of tools that replay with eglretrace.
  static ReplaySpec like_eglretrace() { return {.eglretrace_windows = true}; }
  WindowRules window_rules() const {
    return eglretrace_windows || single_thread ? WindowRules::eglretrace : WindowRules::application;
  }

  /// The traced thread whose current context a call of `thread` uses.
  std::uint32_t thread_of(std::uint32_t thread) const { return single_thread ? 0 : thread; }

  /// The window at a call, at the size that the trace gives it.
  static ReplaySpec of_window(std::optional<CallNumber> call) { return {.target_call = call, .snapshot_window = true}; }

  bool operator==(const ReplaySpec&) const = default;
  RETRACE_FIELDS(target_call, width, height, snapshot_window, window_samples, coherent_as_flush, single_thread,
                 eglretrace_windows, replayer)
};

}  // namespace retrace
