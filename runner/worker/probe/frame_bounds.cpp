#include "probe/frame_bounds.hpp"

namespace retrace {

FrameBounds find_frame(const fs::path& trace, const Outline& whole, const FrameChoice& choice) {
  if (!whole.last_call) fail_at({.file = trace}, "holds no whole call");
  if (choice.call && !whole.frame_of_target) {
    throw NotFound(fmt::format("{} has no call {}: its last is {}", trace, *choice.call, *whole.last_call));
  }
  std::vector<CallNumber> ends = whole.frame_ends;
  if (ends.empty() || whole.frame_of_target == ends.size()) ends.push_back(*whole.last_call);
  const std::size_t index = whole.frame_of_target.value_or(choice.frame.value_or(ends.size() - 1));
  if (index >= ends.size()) {
    throw NotFound(fmt::format("{} has no frame {}: its last is {}", trace, index, ends.size() - 1));
  }
  return {index, ends.size(), index == 0 ? std::nullopt : std::optional(ends[index - 1]), ends[index]};
}

}  // namespace retrace
