#pragma once

#include "model/outline.hpp"
#include "protocol/frame_task.hpp"

namespace retrace {

/// The Error for a question about something that is not there.
class NotFound : public Error {
 public:
  explicit NotFound(std::string cause) : Error({}, std::move(cause)) {}
};

/// Which calls a frame is made of.
struct FrameBounds {
  std::size_t index = 0;
  std::size_t count = 0;            ///< Of frames in the trace.
  std::optional<CallNumber> after;  ///< The end of the frame before.
  CallNumber last = 0;
};

/// Calls after the last frame's end form one more frame only where one of them is asked for.
FrameBounds find_frame(const fs::path& trace, const Outline& whole, const FrameChoice& choice);

}  // namespace retrace
