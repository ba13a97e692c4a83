#pragma once

#include <cstdint>
#include <vector>

#include "protocol/messages.hpp"

namespace retrace {

// What decode() demands of a message. The checks throw an Error.

/// Refuses MessagePack that would take far more stack, memory or time to read than its size suggests. Fractions are
/// clamped to the range of an int, since one may stand where an integer is read.
Json read_fields(const std::vector<std::uint8_t>& fields);

/// Refuses sizes that the host would compute with, and names that it would put into a path, unless they are harmless.
void check_values(const Message& message);

bool is_possible_size(int width, int height);

/// decode() for the host, which is never sent a task.
Message decode_reply(Packet packet);

}  // namespace retrace
