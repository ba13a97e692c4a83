#pragma once

#include <epoxy/gl.h>

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "model/window_system.hpp"

namespace retrace {

/// What a live context can do, so that our own calls never raise an error in it.
struct Features {
  /// Asks the current context.
  static Features of_current_context();

  /// Whether it is desktop GL of at least `desktop`, or ES of at least `embedded`. 32 means 3.2, and 0 never.
  bool since(int desktop, int embedded) const {
    const int wanted = profile.es ? embedded : desktop;
    return wanted != 0 && profile.major * 10 + profile.minor >= wanted;
  }
  bool has(std::string_view extension) const { return extensions.contains(extension); }
  /// Whether it has one of the versions and extensions in Function::providers.
  bool offers_any(std::string_view providers) const;
  bool is_compatibility() const { return !profile.es && !profile.core; }

  Profile profile;  ///< What it really is, which may be more than was asked for.
  std::string renderer;
  std::string vendor;
  std::string version;
  std::set<std::string, std::less<>> extensions;

  bool framebuffers = false;
  bool read_framebuffer = false;  ///< Separate read and draw bindings, and blits.
  bool pixel_buffers = false;
  bool query_buffers = false;
  bool pipelines = false;
  bool debug_output = false;
  bool texture_level_queries = false;
  /// Of offsets into buffers of each kind; 0 where the context has none.
  GLint uniform_alignment = 0;
  GLint storage_alignment = 0;
  GLint texture_alignment = 0;
};

/// glGetIntegerv for one value.
GLint get_integer(GLenum name);

}  // namespace retrace
