#pragma once

#include "protocol/channel.hpp"

namespace retrace {

/// Does each task that the host sends in a fresh process, until the host is gone. This process loads no driver, so it
/// can still tell the host what the driver printed, how it ended, and in which call.
void supervise(Channel channel);

}  // namespace retrace
