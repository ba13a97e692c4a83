#include "model/frames.hpp"

#include "model/window_system.hpp"
#include "trace/reader.hpp"

namespace retrace {

FrameEnd frame_end_of(std::string_view function) {
  if (is_swap(function) || function == "glFrameTerminatorGREMEDY") return FrameEnd::swap;
  return function == "glFlush" || function == "glFinish" ? FrameEnd::flush : FrameEnd::none;
}

FrameEnd FrameEnds::add(const Call& call) {
  const std::size_t index = call.signature->index;
  if (index >= by_signature_.size()) {
    by_signature_.resize(index + 1);
    is_known_.resize(index + 1);
  }
  if (!is_known_[index]) {
    by_signature_[index] = frame_end_of(call.name());
    is_known_[index] = true;
  }
  const FrameEnd end = by_signature_[index];
  if (end == FrameEnd::swap) swaps_.push_back(call.number);
  if (end == FrameEnd::flush && swaps_.empty()) flushes_.push_back(call.number);
  return end;
}

CallNumber FrameEnds::last(const fs::path& trace) const {
  if (calls().empty()) fail_at({.file = trace}, "no frame ends in this trace (no swap, flush or finish): name a call");
  return calls().back();
}

FrameEnds find_frame_ends(const fs::path& trace) {
  FrameEnds ends;
  TraceReader reader(trace);
  while (const Call* call = reader.next()) ends.add(*call);
  return ends;
}

}  // namespace retrace
