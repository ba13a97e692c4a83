#pragma once

#include "gl/context.hpp"
#include "window/window_system.hpp"

namespace retrace {

// The GL calls that retrace makes for itself go through libepoxy's pointers, and those of the trace do not. So a crash
// or an error can be told to be ours.

/// Points libepoxy's functions at the driver, so that none can slip past it to the system's.
void route_own_calls(const WindowSystem& system, const DriverRequest& request);

/// Whether a call of ours may have left an error in the driver since the last take_gl_error().
bool may_have_own_errors();
/// glGetError.
GLenum take_gl_error();
/// Empties the current context's queue of errors, and tells whether it held one.
bool take_gl_errors();

/// While it lives, the debug callback is off, so that errors of ours are dropped even where a driver thread reports
/// them.
class OwnCalls {
 public:
  explicit OwnCalls(const Context& context);
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls();

 private:
  bool was_reporting_;
};

/// The Error for something that may be sound, and that this driver cannot give back to us.
class Unreadable : public Error {
 public:
  explicit Unreadable(std::string cause) : Error({}, std::move(cause)) {}
};

/// Marks calls of ours that a task can do without. If the driver crashes in them, the host starts the task again, and
/// making this object then throws Unreadable, which tells of the crash.
class OptionalWork {
 public:
  /// A string literal that completes "retrace cannot ...", such as "read depth".
  explicit OptionalWork(const char* what);
  OptionalWork(const OptionalWork&) = delete;
  OptionalWork& operator=(const OptionalWork&) = delete;
  ~OptionalWork();

 private:
  const char* outer_;
};

}  // namespace retrace
