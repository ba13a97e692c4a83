#include "model/outline.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "model/frames.hpp"
#include "model/window_survey.hpp"

namespace retrace {
namespace {

Outline read_outline(TraceReader& reader, const ReplaySpec& spec, const std::vector<CallNumber>& targets, bool whole) {
  Outline outline{.targets = targets};
  FrameEnds ends(spec.window_rules());
  WindowSurvey survey(spec, spec.window_rules());
  bool is_mid_frame = false;  // The rest of a frame tells about its window.
  std::set<CallNumber> missing(targets.begin(), targets.end());
  const auto is_past_targets = [&] { return !whole && missing.empty(); };
  try {
    // Whether flushes end frames is known only at the first swap.
    while (const Call* call = is_past_targets() && !is_mid_frame && ends.has_swaps() ? nullptr : reader.next()) {
      const bool is_surveyed = !is_past_targets() || is_mid_frame;
      if (is_surveyed) survey.follow(*call);
      if (!missing.empty() && missing.erase(call->number) > 0 && !outline.frame_of_target)
        outline.frame_of_target = ends.calls().size();
      const bool had_swaps = ends.has_swaps();
      const bool is_swap = ends.add(*call) == FrameEnd::swap;
      if (is_swap && !had_swaps && outline.frame_of_target) outline.frame_of_target = 0;
      is_mid_frame = is_surveyed && !is_swap && spec.window_rules() == WindowRules::application;
      outline.last_call = call->number;
    }
    survey.end_last_frame();
  } catch (const Error& error) {
    if (error.place().file.empty())
      throw Error({reader.path(), 0, error.place().call, error.place().function}, error.cause());
    if (!is_past_targets()) throw;
  }
  if (!missing.empty()) outline.missing_target = *missing.begin();
  outline.frame_ends = ends.calls();
  outline.windows = survey.history();
  if (!whole) outline.windows.drop_sizes_after(std::ranges::max(targets));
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
  outline.windows.drop_sizes_after(outline.frame_ends.back());
  return outline;
}

std::optional<Outline> outline_unread(const ReplaySpec& spec, const std::vector<CallNumber>& targets) {
  if (spec.window_rules() != WindowRules::eglretrace || spec.width == 0 || spec.height == 0 || targets.empty())
    return {};
  return Outline{.targets = targets, .windows = {WindowRules::eglretrace}};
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
