#include "driver/frame_calls.hpp"

#include <utility>

#include "model/outline.hpp"
#include "model/renders.hpp"

namespace retrace {
namespace {

/// A trace in which no frame ends, as one that is trimmed to a draw, still has that frame to show.
std::vector<CallNumber> frame_ends_in(const fs::path& trace) {
  const Outline outline = outline_whole(trace, {}, {});
  return outline.frame_ends.empty() && outline.last_call ? std::vector{*outline.last_call} : outline.frame_ends;
}

}  // namespace

void fail_without_frame(const fs::path& trace, std::size_t frames, std::uint64_t wanted) {
  fail_at({.file = trace}, "has {} frames, counted from 0, so there is no frame {}", frames, wanted);
}

void TargetChoice::check() const {
  if (!calls.empty() && !frames.empty()) fail("--call and --frame exclude each other");
}

std::vector<CallNumber> TargetChoice::calls_in(const fs::path& trace, const fs::path& shown) const {
  check();
  if (frames.empty()) return calls;
  const std::string format = to_lower(trace.extension().native());
  if (format != ".trace" && format != ".gfxr") {
    fail_at({.file = shown}, "--frame works for .trace and .gfxr files; give this one a --call");
  }
  const std::vector<CallNumber> ends = format == ".trace" ? frame_ends_in(trace) : std::vector<CallNumber>();
  std::vector<CallNumber> found;
  for (const std::uint64_t frame : frames) {
    if (format == ".trace" && frame >= ends.size()) fail_without_frame(shown, ends.size(), frame);
    found.push_back(format == ".trace" ? ends[frame] : frame + 1);  // GFXReconstruct counts from 1.
  }
  return found;
}

std::optional<CallNumber> chosen_call(std::optional<CallNumber> call, std::optional<std::uint64_t> frame,
                                      const fs::path& trace, const fs::path& shown) {
  if (!frame) return call;
  return TargetChoice{std::vector(call ? 1 : 0, call.value_or(0)), {*frame}}.calls_in(trace, shown).front();
}

FrameList summarize_frames(const fs::path& trace) {
  const std::vector<CallNumber> ends = frame_ends_in(trace);
  std::vector<FrameSummary> frames;
  TraceReader reader(trace);
  RenderTracker renders;
  FrameSummary frame;
  while (const Call* call = reader.next()) {
    if (frames.size() == ends.size()) continue;
    if (frame.calls++ == 0) frame.first_call = call->number;
    frame.last_call = call->number;
    const RenderPart render = renders.follow(*call);
    if (render.kind == Render::draw && render.starts) ++frame.draws;
    if (call->number == ends[frames.size()]) frames.push_back(std::exchange(frame, {}));
  }
  return {frames, is_cut_short(reader)};
}

}  // namespace retrace
