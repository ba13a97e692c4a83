#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/per_function.hpp"
#include "protocol/replay_spec.hpp"

namespace retrace {

enum class FrameEnd : std::uint8_t {
  none,
  swap,   ///< A swap, of all or a part, or glFrameTerminatorGREMEDY. Its picture is taken before it.
  flush,  ///< glFlush or glFinish: they end the frames of a single-buffered trace, which is one without a swap.
};

FrameEnd frame_end_of(std::string_view function);

/// Finds the calls that end frames, as a trace goes by.
class FrameEnds {
 public:
  explicit FrameEnds(WindowRules rules = WindowRules::application) : rules_(rules) {}

  /// A call that never returned ends no frame, but for eglretrace.
  FrameEnd add(const Call& call);

  /// In the order of replay.
  const std::vector<CallNumber>& calls() const { return swaps_.empty() ? flushes_ : swaps_; }
  bool has_swaps() const { return !swaps_.empty(); }

 private:
  WindowRules rules_;
  PerFunction<FrameEnd> kinds_;
  std::vector<CallNumber> swaps_;
  std::vector<CallNumber> flushes_;
};

}  // namespace retrace
