#pragma once

#include <cstdint>
#include <vector>

#include "protocol/messages.hpp"

namespace retrace {

// What decode() demands of a message. The checks throw an Error.

/// Refuses MessagePack that would take far more stack, memory or time to read than its size suggests.
void check_structure(const std::vector<std::uint8_t>& fields);

/// Refuses sizes that the host would compute with, and names that it would put into a path, unless they are harmless.
void check_values(const Message& message);

bool is_possible_size(int width, int height);

}  // namespace retrace
