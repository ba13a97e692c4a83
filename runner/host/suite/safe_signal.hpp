#pragma once

#include <sys/types.h>

namespace retrace {

/// apitrace writes out its buffer in a signal handler. That hangs for good if the signal finds a thread inside malloc,
/// and writes nothing if it finds one inside apitrace. So this pauses the `traced` process until no thread is in
/// either, and then calls kill(target, signal). False, with nothing sent, if no such moment comes within a few seconds.
bool signal_at_safe_moment(pid_t traced, pid_t target, int signal);

}  // namespace retrace
