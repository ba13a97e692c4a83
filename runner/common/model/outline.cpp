#include "model/outline.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "model/frames.hpp"

namespace retrace {
namespace {

Outline read_outline(TraceReader& reader, const ReplaySpec& spec, const std::vector<CallNumber>& targets, bool whole) {
  Outline outline{.targets = targets};
  FrameEnds ends;
  WindowSizes sizes(spec.width, spec.height);
  std::set<CallNumber> missing(targets.begin(), targets.end());
  const auto is_past_targets = [&] { return !whole && missing.empty(); };
  try {
    // Whether flushes end frames is known only at the first swap.
    while (const Call* call = is_past_targets() && ends.has_swaps() ? nullptr : reader.next()) {
      if (!is_past_targets()) sizes.follow(*call, spec.single_thread ? 0 : call->thread);
      if (!missing.empty() && missing.erase(call->number) > 0 && !outline.frame_of_target)
        outline.frame_of_target = ends.calls().size();
      const bool had_swaps = ends.has_swaps();
      if (ends.add(*call) == FrameEnd::swap && !had_swaps && outline.frame_of_target) outline.frame_of_target = 0;
      outline.last_call = call->number;
    }
  } catch (const Error& error) {
    if (error.place().file.empty())
      throw Error({reader.path(), 0, error.place().call, error.place().function}, error.cause());
    if (!is_past_targets()) throw;
  }
  outline.frame_ends = ends.calls();
  outline.growths = sizes.growths();
  return outline;
}

}  // namespace

Outline outline_to_targets(const fs::path& trace, const ReplaySpec& spec, const std::vector<CallNumber>& targets) {
  TraceReader reader(trace);
  Outline outline = read_outline(reader, spec, targets, targets.empty());
  if (!targets.empty()) return outline;
  if (is_cut_short(reader)) fail_as_cut_short(trace);
  if (outline.frame_ends.empty())
    fail_at({.file = trace}, "no frame ends in this trace (no swap, flush or finish): name a call");
  outline.targets = {outline.frame_ends.back()};
  outline.drop_growth_after(outline.frame_ends.back());
  return outline;
}

Outline outline_whole(const fs::path& trace, const ReplaySpec& spec, std::optional<CallNumber> call) {
  TraceReader reader(trace);
  return read_outline(reader, spec, call ? std::vector{*call} : std::vector<CallNumber>(), true);
}

bool is_cut_short(const TraceReader& reader) {
  if (!reader.was_truncated()) return false;
  // A recorder that wrote gzip and was killed left a flush mark in place of the trailer.
  constexpr std::string_view kFlushMark("\0\0\xff\xff", 4);
  std::string tail(kFlushMark.size(), ' ');
  std::ifstream(reader.path(), std::ios::binary)
      .seekg(-std::ssize(tail), std::ios::end)
      .read(tail.data(), std::ssize(tail));
  return tail != kFlushMark;
}

void fail_as_cut_short(const fs::path& trace) {
  fail_at({trace}, "is cut short, so its last frame is missing: fetch it again, or repack it if it was recorded so");
}

}  // namespace retrace
