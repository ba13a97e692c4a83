#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "protocol/contents.hpp"
#include "protocol/replay_spec.hpp"

namespace retrace {

/// How the worker is to load the driver.
struct DriverRequest {
  fs::path egl;               ///< Both are empty for the system's driver.
  fs::path gl;                ///< Empty where `egl` exports GL too.
  std::optional<int> device;  ///< The index of an EGL device. Nothing leaves the choice to the driver.
  fs::path log_folder;        ///< The files that the driver writes here join its log.
  /// Work of our own that this driver has crashed in, such as "read depth", with what is known of the crash.
  std::map<std::string, std::string> unusable;
  RETRACE_FIELDS(egl, gl, device, log_folder, unusable)
};

/// A replay, and what is wanted of it.
struct ReplayTask {
  fs::path trace;
  ReplaySpec spec;
  std::vector<CallNumber> calls;  ///< For several pictures, in place of the spec's one target.
  bool check_every_call = false;  ///< A debug context, and errors with their exact call, as the verify lane needs.
  bool fast_forward = false;
  fs::path plan_cache;                   ///< The folder for fast-forward plans; empty keeps none.
  bool explain = false;                  ///< Fills ReplayReport::explanation.
  std::vector<CallNumber> leave_out;     ///< Draws that do not run, for audits.
  std::optional<CallNumber> dump_after;  ///< Sends every attachment of every framebuffer at this call.
  bool list_draws = false;               ///< Fills ReplayReport::frame_draws.
  bool time_frames = false;              ///< Fills ReplayReport::frame_seconds.
  bool find_spoilers = false;            ///< Sets DriverMessage::spoils_picture, which may take a plan.
  bool finish_frames = false;            ///< Waits for the driver at the end of each frame.
  bool list_refused = false;             ///< Fills ReplayReport::refused_calls.
  std::vector<Contents> contents;        ///< In the order of replay. Each is sent as OutputBytes.

  /// Where pictures are taken; none means the last frame.
  std::vector<CallNumber> targets() const {
    return calls.empty() && spec.target_call ? std::vector{*spec.target_call} : calls;
  }
  RETRACE_FIELDS(trace, spec, calls, check_every_call, fast_forward, plan_cache, explain, leave_out, dump_after,
                 list_draws, time_frames, find_spoilers, finish_frames, list_refused, contents)
};

/// Who answered.
struct DriverFacts {
  std::string renderer;
  std::string vendor;
  std::string version;
  std::string api;            ///< What the context really is, such as "OpenGL ES 3.2" or "OpenGL 4.5 core".
  bool debug_output = false;  ///< With check_every_call: a test message came back through the debug callback.
  RETRACE_FIELDS(renderer, vendor, version, api, debug_output)
};

/// What is in the driver's process.
struct ProcessFacts {
  Strings threads;    ///< Their names.
  Strings libraries;  ///< The paths of all shared objects.
  RETRACE_FIELDS(threads, libraries)
};

/// A GL error, a shader's log or a warning. Repeats are counted, and keep the first call.
struct DriverMessage {
  std::string kind;  ///< "gl_error", "compile_log", "link_log", "validation" or "warning".
  std::optional<CallNumber> call;
  std::string function;
  std::string text;
  std::uint64_t count = 1;
  bool spoils_picture = false;  ///< The replay failed at what the recording did, and that can reach the picture.
  RETRACE_FIELDS(kind, call, function, text, count, spoils_picture)
};

struct AttachmentFacts {
  int context = 0;                ///< Counted from 1 in order of creation.
  std::uint32_t framebuffer = 0;  ///< Its name in the trace; 0 is the window.
  std::string attachment;         ///< "color0" to "color31", "depth" or "stencil".
  std::string format;
  int width = 0;
  int height = 0;
  int samples = 0;
  std::string sha256;  ///< Of the values as they were read, before they were made 8-bit.
  RETRACE_FIELDS(context, framebuffer, attachment, format, width, height, samples, sha256)
};

struct ReplayReport {
  DriverFacts driver;
  std::vector<DriverMessage> messages;
  bool fast_forwarded = false;
  std::uint64_t calls_run = 0;
  std::uint64_t calls_left_out = 0;
  Strings explanation;                  ///< What kept earlier frames alive.
  std::vector<CallNumber> frame_draws;  ///< The draws of the last picture's frame, up to that picture.
  std::vector<double> frame_seconds;
  std::vector<CallNumber> refused_calls;  ///< The first million at which the driver raised an error.
  RETRACE_FIELDS(driver, messages, fast_forwarded, calls_run, calls_left_out, explanation, frame_draws, frame_seconds,
                 refused_calls)
};

}  // namespace retrace
