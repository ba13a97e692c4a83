#pragma once

#include <functional>
#include <string>

#include "compat/mesa/commands.hpp"
#include "compat/mesa/piglit_file.hpp"
#include "driver/replay.hpp"

// What several of piglit's commands do.

namespace retrace {

/// The file of a trace in the db, which is downloaded first if need be. Throws an Error if it cannot be had.
fs::path fetch_into_db(const PiglitOptions& options, const std::string& path);

/// These two throw Unsupported, the second before it fetches the trace.
ReplayJob piglit_job(const PiglitOptions& options, const fs::path& trace);
ReplayJob piglit_job_in_db(const PiglitOptions& options, const std::string& path);

/// Replays, and says who answered. Throws an Error, after printing the log, unless the replay is done.
Replay replay_aloud(const ReplayJob& job);

/// The name that piglit gives the picture of a call, without ".png".
std::string piglit_picture_name(const fs::path& trace, CallNumber call);

/// Prints an Error that leaves `step`, which makes it a crash, or unsupported.
PiglitResult crash_on_error(const std::function<PiglitResult()>& step);

/// Calls `step` for each trace of the device whose name ends in `suffix`, with the file's download URL in the options.
/// Returns the worst result. With no suffix, `step` judges by the checksum.
PiglitResult for_each_piglit_trace(PiglitOptions options, const fs::path& yaml, std::string_view suffix,
                                   const std::function<PiglitResult(const PiglitOptions&, const std::string& path,
                                                                    const std::string& checksum)>& step);

/// `fields` are the JSON members that follow "image_desc".
void print_piglit_line(const std::string& path, const std::string& fields, PiglitResult result);

}  // namespace retrace
