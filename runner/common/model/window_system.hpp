#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "base/gate.hpp"
#include "model/window_config.hpp"

// GLX, EGL, WGL and CGL say the same few things in four ways. The replayer and the analysis both hear them from here.

namespace retrace {

/// The size of a window of which a trace shows nothing. eglretrace starts each window at it.
constexpr int kFirstWindowSide = 32;

struct Profile {
  bool es = false;
  int major = 1;
  int minor = 0;
  bool core = false;
  bool forward_compatible = false;
};

/// Such as "OpenGL ES 3.2" or "OpenGL 4.5 core".
std::string name_of(const Profile& profile);

/// A level or a layer of a texture, or a renderbuffer.
struct ImageSource {
  std::uint32_t target = 0;  ///< As GL names it; 0 for memory of another API or process.
  std::uint64_t name = 0;
  int level = 0;
  int layer = 0;
};

namespace window {

/// A query, a hint, or a call that failed in the recording.
struct Nothing {};
struct CreateContext {
  Handle context = 0;
  Handle share_with = 0;
  Profile profile;
  SharedConfig config = std::make_shared<WindowConfig>();
};
struct DestroyContext {
  Handle context = 0;
};
/// `context` joins the share group of `share_with`.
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
/// The texture that a pbuffer can become.
struct PbufferTexture {
  std::uint32_t target = 0x0DE1;  ///< GL_TEXTURE_2D
  std::uint32_t format = 0x1908;  ///< GL_RGBA
};
/// It replaces any drawable of that handle. A pbuffer has a size, and few windows do.
struct CreateDrawable {
  Handle drawable = 0;
  bool is_pbuffer = false;
  int width = 0;
  int height = 0;
  bool srgb = false;
  SharedConfig config = std::make_shared<WindowConfig>();
  PbufferTexture texture;
};
struct DestroyDrawable {
  Handle drawable = 0;
};
/// The window system gave or was given the size of a window. A side that it does not name is 0.
struct SizeTold {
  Handle drawable = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
};
/// Shows the back buffer.
struct Swap {
  Handle drawable = 0;      ///< 0, or one that was never current, stands for the current one.
  std::vector<Rect> parts;  ///< If only these are shown. They count from the lower left.
};
/// The pbuffer's pixels become the image of the bound texture.
struct BindTexImage {
  Handle drawable = 0;
  bool is_depth = false;
};
/// Draws to a cube map's pbuffer go to this face, from 0 to 5.
struct ChooseFace {
  Handle drawable = 0;
  int face = 0;
};
/// The window system fills display lists with glyphs, which the trace does not hold.
struct UseFont {
  std::uint32_t first_list = 0;
  std::uint32_t count = 0;
};
/// An EGLImage. It replaces any of that handle.
struct CreateImage {
  Handle image = 0;
  Handle context = 0;
  ImageSource source;
  int width = 0;  ///< 0 where the call does not tell.
  int height = 0;
};
struct DestroyImage {
  Handle image = 0;
};
struct Unsupported {
  std::string_view reason;
};

}  // namespace window

using WindowEvent = std::variant<window::Nothing, window::CreateContext, window::DestroyContext, window::ShareLists,
                                 window::MakeCurrent, window::CreateDrawable, window::DestroyDrawable, window::Swap,
                                 window::SizeTold, window::BindTexImage, window::ChooseFace, window::UseFont,
                                 window::CreateImage, window::DestroyImage, window::Unsupported>;

bool is_window_system_function(std::string_view name);
/// Also of the functions that show only a part of the back buffer.
bool is_swap(std::string_view name);
/// Whether eglretrace ends a frame at a function for which is_swap() holds.
bool is_swap_to_eglretrace(std::string_view name);
/// Whether the application learnt from this call that its rendering was done, and so may reuse the memory.
bool waited_for_rendering(const Call& call);

/// Must hear every window-system call of a trace, in order: contexts depend on configurations chosen earlier.
class WindowDecoder {
 public:
  explicit WindowDecoder(WindowRules rules = WindowRules::application) : rules_(rules) {}

  WindowEvent decode(const Call& call);
  /// What decode() will give for a swap. Any other call shows the current drawable.
  window::Swap swap_of(const Call& call) const;

 private:
  WindowEvent decode_glx(const Call& call, std::string_view name);
  WindowEvent decode_egl(const Call& call, std::string_view name);
  WindowEvent decode_wgl(const Call& call, std::string_view name);
  WindowEvent decode_cgl(const Call& call, std::string_view name);
  WindowEvent decode_wgl_pbuffer(const Call& call, std::string_view name);
  WindowEvent decode_cgl_surface(const Call& call, std::string_view name);
  WindowEvent cgl_current(std::uint32_t thread);
  Handle drawable_of(Handle handle) const;
  /// For the events that eglretrace does not know.
  WindowEvent unless_eglretrace(WindowEvent event) const;

  WindowRules rules_;
  WindowConfigs configs_;
  std::unordered_map<Handle, Handle> pixel_formats_;  ///< By WGL device context or pbuffer.
  Handle last_pixel_format_ = 0;                      ///< For a device context that is another handle of one window.
  std::unordered_map<Handle, Profile> pixel_format_profiles_;  ///< CGL's pixel formats hold the version.
  /// An X window's GLXWindow; a WGL device context's pbuffer; a CGL context's surface.
  std::unordered_map<Handle, Handle> stands_for_;
  std::unordered_map<std::uint32_t, bool> bound_desktop_api_;  ///< By thread.
  std::unordered_map<std::uint32_t, Handle> cgl_current_;      ///< By thread.
};

}  // namespace retrace
