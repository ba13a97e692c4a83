#pragma once

#include "gl/gl_replayer.hpp"
#include "player/host_link.hpp"

namespace retrace {

/// Sends every attachment of every framebuffer of every context, and leaves the replay as it was.
void send_attachments(HostLink& host, GlReplayer& replayer);

}  // namespace retrace
