#pragma once

#include <functional>
#include <vector>

#include "gl/pixels.hpp"
#include "player/passes.hpp"
#include "protocol/bisect_task.hpp"

namespace retrace {

struct OutputSource {
  RenderOutput facts;  ///< Without what only reading tells.
  /// A buffer comes as one row of words. Throws an Error where the driver refuses.
  std::function<Pixels()> read;
  /// Only for a plain attachment, whose size `facts` has from the start.
  std::function<Pixels(const Rect&)> read_part;
};

/// All that a render can write to in the current context: each layer of its attachments, and the images, storage
/// buffers, atomic counters and transform feedback buffers that are bound. `framebuffer` is a name of the trace, or
/// nothing for the bound one. Listing and reading need an OwnCalls around them, and leave the state as it is.
std::vector<OutputSource> list_outputs(GlReplayer& replayer, const UsedOutputs& used, Render kind,
                                       std::optional<std::uint64_t> framebuffer);

}  // namespace retrace
