#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "gl/attachments.hpp"
#include "model/renders.hpp"

namespace retrace {

/// A draw, a clear, a blit or a dispatch of a frame.
struct FrameRender {
  std::size_t index = 0;
  /// Positions in the frame's calls: one call, glBegin to glEnd, or a list that is compiled and run at once.
  std::size_t first = 0;
  std::size_t last = 0;
  Render kind = Render::draw;
  bool leaves_state = false;  ///< It sets state as well, so it cannot simply be left out.
  Strings groups;
  bool crashes = false;  ///< The driver was lost in it, so it never runs again.

  // What the first run saw just after it.
  std::uint64_t framebuffer = 0;
  std::uint64_t program = 0;
  int target = -1;  ///< The same for renders into the same image; -1 where there is none.
  std::vector<RenderTarget> attachments;
  std::string visible;
  std::string trouble;  ///< Why nothing is visible, if that is known.
  std::uint64_t picture_hash = 0;
  RETRACE_FIELDS(index, first, last, kind, leaves_state, groups, crashes, framebuffer, program, target, attachments,
                 visible, trouble, picture_hash)
};

/// From the calls alone. If the last of them `crashes`, it is a render of its own where it belongs to none.
std::vector<FrameRender> find_renders(std::span<const Call> calls, bool crashes);

}  // namespace retrace
