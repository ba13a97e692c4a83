#pragma once

#include "protocol/tasks.hpp"

namespace retrace {

/// The GL implementation under test. It stays loaded until the process ends, and a process has one only: making it
/// points libepoxy's EGL functions at it, so that none of our calls can slip past it to the system's driver.
class Library {
 public:
  /// A library that exports GL and no EGL, as gl4es does, is paired with the system's EGL.
  explicit Library(const DriverRequest& request);

  /// Null where the implementation has no such function.
  void* find(const char* name) const;

 private:
  using LookUp = void* (*)(const char*);

  void* egl_ = nullptr;
  void* gl_ = nullptr;
  LookUp look_up_egl_ = nullptr;
  LookUp look_up_gl_ = nullptr;
};

}  // namespace retrace
