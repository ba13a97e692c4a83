#include "model/frames.hpp"

#include "model/window_system.hpp"

namespace retrace {

FrameEnd frame_end_of(std::string_view function) {
  if (is_swap(function) || function == "glFrameTerminatorGREMEDY") return FrameEnd::swap;
  return function == "glFlush" || function == "glFinish" ? FrameEnd::flush : FrameEnd::none;
}

FrameEnd FrameEnds::add(const Call& call) {
  const FrameEnd end = kinds_.get(call, [&](const std::string& name) {
    const bool is_unknown = rules_ == WindowRules::eglretrace && is_swap(name) && !is_swap_to_eglretrace(name);
    return is_unknown ? FrameEnd::none : frame_end_of(name);
  });
  if (call.unfinished && rules_ == WindowRules::application) return FrameEnd::none;
  if (end == FrameEnd::swap) swaps_.push_back(call.number);
  if (end == FrameEnd::flush && swaps_.empty()) flushes_.push_back(call.number);
  return end;
}

}  // namespace retrace
