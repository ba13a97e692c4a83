#pragma once

#include <functional>
#include <vector>

#include "gl/features.hpp"

namespace retrace {

/// Changes state of the current context for a while, and puts it back, last change first.
class Restorer {
 public:
  Restorer() = default;
  Restorer(const Restorer&) = delete;
  Restorer& operator=(const Restorer&) = delete;
  ~Restorer() {
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) (*step)();
  }

  void at_end(std::function<void()> step) { steps_.push_back(std::move(step)); }

  /// For state that glGetIntegerv(name) tells and `setter` sets.
  void set(GLenum name, GLint value, const std::function<void(GLint)>& setter) {
    const GLint before = get_integer(name);
    if (before == value) return;
    setter(value);
    at_end([=] { setter(before); });
  }

  void enable(GLenum capability, bool enabled) {
    if ((glIsEnabled(capability) == GL_TRUE) == enabled) return;
    (enabled ? glEnable : glDisable)(capability);
    at_end([=] { (enabled ? glDisable : glEnable)(capability); });
  }

 private:
  std::vector<std::function<void()>> steps_;
};

}  // namespace retrace
