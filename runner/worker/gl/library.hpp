#pragma once

#include "base/error.hpp"

namespace retrace {

/// The GL implementation under test. It stays loaded until the process ends, and a process has one only: making it
/// points libepoxy's functions at it, so that none of our own calls can slip past it to the system's driver.
class Library {
 public:
  /// Empty paths mean the system's EGL; an empty `gl` alone, that `egl` exports GL too.
  Library(const fs::path& egl, const fs::path& gl);

  /// Null where the implementation has no such function.
  void* find(const char* name) const;

 private:
  void* egl_ = nullptr;
  void* gl_ = nullptr;
  void* (*get_proc_address_)(const char*) = nullptr;
};

}  // namespace retrace
