#pragma once

#include <optional>
#include <vector>

#include "model/window_history.hpp"
#include "protocol/replay_spec.hpp"
#include "trace/reader.hpp"

namespace retrace {

/// What a replay must know of its trace before the first call.
struct Outline {
  std::vector<CallNumber> targets;
  std::vector<CallNumber> frame_ends;  ///< In the order of replay, at least up to the last target.
  /// How many frames end before the first target. Nothing if that call is not in the trace.
  std::optional<std::size_t> frame_of_target;
  std::optional<CallNumber> last_call;       ///< Of those that were read.
  std::optional<CallNumber> missing_target;  ///< The first that is not in the trace.
  WindowHistory windows;
};

/// Reads the trace to the end of the last target's frame. With no target, that is the end of the last frame, and it is
/// an Error if no frame ends, or if the file is cut short.
Outline outline_to_targets(const fs::path& trace, const ReplaySpec& spec, const std::vector<CallNumber>& targets);

/// An outline without frames, where the spec and the targets leave nothing else to be found in the trace.
std::optional<Outline> outline_unread(const ReplaySpec& spec, const std::vector<CallNumber>& targets);

/// Reads all of the trace, and finds the frame of `call`.
Outline outline_whole(const fs::path& trace, const ReplaySpec& spec, std::optional<CallNumber> call);

/// After the reader's end: whether the file stops inside one of its own blocks, as after a download that broke off.
/// A recording whose program was killed in mid-call is whole.
bool is_cut_short(const TraceReader& reader);

[[noreturn]] void fail_as_cut_short(const fs::path& trace);

}  // namespace retrace
