#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/image.hpp"
#include "base/json_fwd.hpp"
#include "base/text.hpp"

// What retrace asks of retrace-worker, and what it answers. The first packet holds {"task": NAME, "libraries": ...}:
//   "replay"    also holds "replay", a ReplayTask. The worker sends {"type": "driver", "driver": DriverFacts} when the
//               first context is current; {"type": "picture", "call"} and {"type": "attachment", "attachment":
//               AttachmentFacts}, each with an image; and last {"type": "done", "report": ReplayReport}.
//   "identify"  answers {"type": "done", "report": ReplayReport} for a bare context; only `driver` is filled.
// A task that fails ends with {"type": "failed", "message", "report"}. After "done" or "failed" the worker waits for
// the channel to close, so its process can still be examined.

namespace retrace {

/// A GL implementation to load by path. Both are empty for the system's; `gl` alone is where `egl` exports both.
struct Libraries {
  fs::path egl;
  fs::path gl;
};
RETRACE_JSON_DECLARE(Libraries);

struct ReplayTask {
  fs::path trace;
  std::vector<CallNumber> calls;  ///< Where to take pictures; none means the last frame.
  bool snapshot_window = false;   ///< The window, even where a framebuffer object is bound.
  int width = 0;                  ///< These fix the window's size; with 0 it follows the trace.
  int height = 0;
  bool coherent_as_flush = false;
  bool check_every_call = false;  ///< A debug context, and errors with their exact call, as the verify lane needs.
  bool fast_forward = false;
  fs::path plan_cache;                   ///< The folder for fast-forward plans; empty keeps none.
  bool explain = false;                  ///< Fills ReplayReport::explanation.
  std::vector<CallNumber> leave_out;     ///< Calls that do not run, for audits.
  std::optional<CallNumber> dump_after;  ///< Sends every attachment of every framebuffer at this call.
  bool list_draws = false;               ///< Fills ReplayReport::frame_draws.
  bool time_frames = false;              ///< Fills ReplayReport::frame_seconds.
  bool finish_frames = false;            ///< Waits for the driver at the end of each frame.
  bool single_thread = false;  ///< All traced threads share one current context, as in `eglretrace --singlethread`.
  std::optional<int> window_samples;  ///< In place of what the trace asks for.
};
RETRACE_JSON_DECLARE(ReplayTask);

/// Who answered.
struct DriverFacts {
  std::string renderer;
  std::string vendor;
  std::string version;
  std::string api;            ///< What the context really is, such as "OpenGL ES 3.2" or "OpenGL 4.5 core".
  bool debug_output = false;  ///< With check_every_call: a test message came back through the debug callback.
};
RETRACE_JSON_DECLARE(DriverFacts);

/// A GL error, a shader's log or a warning. Repeats are counted, and keep the first call.
struct DriverMessage {
  std::string kind;  ///< "gl_error", "compile_log", "link_log", "validation" or "warning".
  std::optional<CallNumber> call;
  std::string function;
  std::string text;
  std::uint64_t count = 1;
};
RETRACE_JSON_DECLARE(DriverMessage);

struct AttachmentFacts {
  int context = 0;                ///< Counted from 1 in order of creation.
  std::uint32_t framebuffer = 0;  ///< Its name in the trace; 0 is the window.
  std::string attachment;         ///< "color0" to "color31", "depth" or "stencil".
  std::string format;
  int width = 0;
  int height = 0;
  int samples = 0;
  std::string sha256;  ///< Of the values as they were read, before they were made 8-bit.
};
RETRACE_JSON_DECLARE(AttachmentFacts);

struct ReplayReport {
  DriverFacts driver;
  std::vector<DriverMessage> messages;
  bool fast_forwarded = false;
  std::uint64_t calls_run = 0;
  std::uint64_t calls_left_out = 0;
  Strings explanation;                  ///< What kept earlier frames alive.
  std::vector<CallNumber> frame_draws;  ///< The draws of the last picture's frame, up to that picture.
  std::vector<double> frame_seconds;
  /// With `single_thread`, a picture would have been taken from another context.
  bool picture_depends_on_threads = false;
};
RETRACE_JSON_DECLARE(ReplayReport);

}  // namespace retrace
