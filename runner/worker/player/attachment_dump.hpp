#pragma once

#include "player/caller.hpp"

namespace retrace {

/// Sends every attachment of every framebuffer of every context, and leaves the replay as it was.
void send_attachments(Caller& caller, GlReplayer& replayer);

}  // namespace retrace
