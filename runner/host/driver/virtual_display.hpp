#pragma once

#include <optional>
#include <string>

#include "base/process.hpp"

namespace retrace {

/// Whether the user's environment names an X or a Wayland display.
bool has_display();

/// An X server (Xvfb) on a free display number. It takes no TCP connection, admits only programs that are given
/// environment(), and ends with the object.
class VirtualDisplay {
 public:
  /// Returns once the server takes clients. Throws an Error that says what to install if Xvfb is missing.
  explicit VirtualDisplay(Seconds limit = Seconds(120));
  VirtualDisplay(const VirtualDisplay&) = delete;
  VirtualDisplay& operator=(const VirtualDisplay&) = delete;
  ~VirtualDisplay();

  /// Leads a program to this display, and to no other.
  Environment environment() const;

 private:
  TemporaryFolder folder_;
  std::optional<Process> server_;
  std::string name_;
};

}  // namespace retrace
