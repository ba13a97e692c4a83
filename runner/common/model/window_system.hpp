#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "trace/call.hpp"

// GLX, EGL, WGL and CGL say the same few things in four ways. The replayer and the analysis both hear them from here.

namespace retrace {

/// A context, a drawable or a configuration, by its value in the trace. 0 is none.
using Handle = std::uint64_t;

/// A trace does not record its window's size. apitrace starts at this one, and goldens depend on that.
constexpr int kFirstWindowSide = 32;

struct Profile {
  bool es = false;
  int major = 1;
  int minor = 0;
  bool core = false;
  bool forward_compatible = false;
};

/// What the application asked of its window beyond RGBA8 with 24 bits of depth and 8 of stencil.
struct Visual {
  int samples = 0;
  bool srgb = false;
  bool srgb_capable =
      false;             ///< It did not ask, but was told so. That counts in desktop GL, which has a switch for it.
  int told_samples = 0;  ///< It did not ask, but was told so. eglretrace ignores these, and goldens depend on that.
};

/// Such as "OpenGL ES 3.2" or "OpenGL 4.5 core".
std::string name_of(const Profile& profile);

namespace window {

/// A query, a hint, or a call that failed in the recording.
struct Nothing {};
struct CreateContext {
  Handle context = 0;
  Handle share_with = 0;
  Profile profile;
  Visual visual;
};
struct DestroyContext {
  Handle context = 0;
};
/// `context` joins the share group of `share_with`, and starts afresh.
struct ShareLists {
  Handle context = 0;
  Handle share_with = 0;
};
/// For the calling thread. Contexts and drawables that were never created are made on demand.
struct MakeCurrent {
  Handle context = 0;
  Handle draw = 0;
  Handle read = 0;
  Profile profile_if_unknown;
};
/// It replaces any drawable of that handle. A pbuffer has a size, and a window grows as the trace draws.
struct CreateDrawable {
  Handle drawable = 0;
  bool is_pbuffer = false;
  int width = 0;
  int height = 0;
  bool srgb = false;
  int samples = 0;
};
struct DestroyDrawable {
  Handle drawable = 0;
};
struct Swap {};
/// The pbuffer's pixels become the image of the bound 2D texture.
struct BindTexImage {
  Handle drawable = 0;
};
struct Unsupported {
  std::string_view reason;
};

}  // namespace window

using WindowEvent = std::variant<window::Nothing, window::CreateContext, window::DestroyContext, window::ShareLists,
                                 window::MakeCurrent, window::CreateDrawable, window::DestroyDrawable, window::Swap,
                                 window::BindTexImage, window::Unsupported>;

bool is_window_system_function(std::string_view name);
bool is_swap(std::string_view name);
/// Whether the application learnt from this call that its rendering was done, and so may reuse the memory.
bool waited_for_rendering(const Call& call);

/// Must hear every window-system call of a trace, in order: contexts depend on configurations chosen earlier.
class WindowDecoder {
 public:
  WindowEvent decode(const Call& call);

 private:
  WindowEvent decode_glx(const Call& call, std::string_view name);
  WindowEvent decode_egl(const Call& call, std::string_view name);
  WindowEvent decode_wgl(const Call& call, std::string_view name);
  WindowEvent decode_cgl(const Call& call, std::string_view name);

  /// Notes what each of the configurations was chosen for.
  void remember(const Value& configurations, const Visual& visual);
  /// Notes the answer to a query, for applications that go through all configurations and pick one themselves.
  void learn(Handle configuration, std::int64_t attribute, const Value& answer);

  std::unordered_map<Handle, Visual> visuals_;         ///< By configuration.
  std::unordered_map<Handle, Visual> device_visuals_;  ///< By WGL device context.
  Visual last_device_visual_;  ///< For a device context that is another handle of the same window.
  std::unordered_map<Handle, Profile> pixel_format_profiles_;  ///< CGL's pixel formats hold the version.
  std::unordered_map<Handle, Handle> stands_for_;  ///< A WGL device context's pbuffer; a CGL context's surface.
  std::unordered_map<std::uint32_t, bool> bound_desktop_api_;  ///< By thread.
  std::unordered_map<std::uint32_t, Handle> cgl_current_;      ///< By thread.
};

}  // namespace retrace
