#pragma once

#include <functional>
#include <string>

#include "debugger/frame_session.hpp"

namespace retrace {

/// Serves the session on 127.0.0.1 until the process ends. Port 0 takes a free one. `on_listening` gets the page's
/// address, with its token, before any request is answered. Throws an Error if the port cannot be had.
void serve_frame(FrameSession& session, int port, const std::function<void(const std::string& address)>& on_listening);

}  // namespace retrace
