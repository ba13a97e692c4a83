#pragma once

#include "gl/attachments.hpp"
#include "gl/pixels.hpp"
#include "gl/restorer.hpp"

namespace retrace {

/// Makes pixel reads tight, unscaled and into our own memory, until `restorer` ends.
void use_plain_packing(const Features& features, Restorer& restorer);

/// Reads a target of the current context, resolving its samples. It needs an OwnCalls around it and a context that is
/// not busy, and leaves the state as it finds it. Throws an Error where the driver refuses.
Pixels read_target(Windows& windows, const RenderTarget& target);

/// The picture of the current context: of its bound draw framebuffer, or with `window`, of its window.
Image take_picture(Windows& windows, bool window);

}  // namespace retrace
