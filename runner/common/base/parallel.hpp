#pragma once

#include <cstddef>
#include <functional>

namespace retrace {

/// The cores that this process may use.
int core_count();

/// Calls work(0) to work(count - 1), starting them in that order on up to `threads` threads, the caller's among them.
/// After an exception no further item starts, and the first one is thrown again once all threads have ended.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace retrace
