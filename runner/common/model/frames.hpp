#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "trace/call.hpp"

namespace retrace {

enum class FrameEnd : std::uint8_t {
  none,
  swap,   ///< A swap or glFrameTerminatorGREMEDY. The picture of such a call is taken before it.
  flush,  ///< glFlush or glFinish: they end the frames of a single-buffered trace, which is one without a swap.
};

FrameEnd frame_end_of(std::string_view function);

/// Finds the calls that end frames, as a trace goes by.
class FrameEnds {
 public:
  FrameEnd add(const Call& call);

  /// In the order of replay.
  const std::vector<CallNumber>& calls() const { return swaps_.empty() ? flushes_ : swaps_; }
  /// Throws an Error that names `trace` if no frame ended.
  CallNumber last(const fs::path& trace) const;

 private:
  std::vector<FrameEnd> by_signature_;
  std::vector<bool> is_known_;
  std::vector<CallNumber> swaps_;
  std::vector<CallNumber> flushes_;
};

/// Reads the whole trace.
FrameEnds find_frame_ends(const fs::path& trace);

}  // namespace retrace
