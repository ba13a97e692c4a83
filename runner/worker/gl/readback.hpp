#pragma once

#include "base/gate.hpp"
#include "gl/attachments.hpp"
#include "gl/pixels.hpp"
#include "gl/restorer.hpp"

namespace retrace {

/// Makes pixel reads tight, unscaled and into our own memory, until `restorer` ends.
void use_plain_packing(const Features& features, Restorer& restorer);

/// Lets blits through whole, until `restorer` ends.
void use_plain_blits(const Features& features, Restorer& restorer);

/// Reads a target of the current context, resolving its samples. It needs an OwnCalls around it and a context that is
/// not busy, and leaves the state as it finds it. Throws an Error where the driver refuses.
Pixels read_target(Windows& windows, const RenderTarget& target, const std::optional<Rect>& part = {});

/// The picture of the current context: of its bound draw framebuffer, or if either says so, of its window.
Image take_picture(Windows& windows, const ReplaySpec& spec, bool of_window = false);

/// For timing, in a context that is not busy. A layer's glFinish may return at once, but a pixel has to be drawn before
/// it can be read.
void wait_for_drawing(Windows& windows);

}  // namespace retrace
