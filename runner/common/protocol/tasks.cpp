#include "protocol/tasks.hpp"

#include "base/json.hpp"

namespace retrace {

RETRACE_JSON_FIELDS(Libraries, egl, gl)
RETRACE_JSON_FIELDS(ReplayTask, trace, calls, snapshot_window, width, height, coherent_as_flush, check_every_call,
                    fast_forward, plan_cache, explain, leave_out, dump_after, list_draws, time_frames, finish_frames,
                    single_thread, window_samples)
RETRACE_JSON_FIELDS(DriverFacts, renderer, vendor, version, api, debug_output)
RETRACE_JSON_FIELDS(DriverMessage, kind, call, function, text, count)
RETRACE_JSON_FIELDS(AttachmentFacts, context, framebuffer, attachment, format, width, height, samples, sha256)
RETRACE_JSON_FIELDS(ReplayReport, driver, messages, fast_forwarded, calls_run, calls_left_out, explanation, frame_draws,
                    frame_seconds, picture_depends_on_threads)

}  // namespace retrace
