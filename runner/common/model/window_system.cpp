#include "model/window_system.hpp"

#include <algorithm>
#include <utility>

#include "model/window_attributes.hpp"

namespace retrace {
namespace {

using namespace window;

constexpr Unsupported kCopiedContext{"EGL cannot copy one context's state into another"};
constexpr std::uint32_t kTexture1D = 0x0DE0;
constexpr std::uint32_t kTextureRectangle = 0x84F5;
constexpr std::uint32_t kTextureCubeMap = 0x8513;
constexpr std::uint32_t kRgb = 0x1907;

Profile desktop_profile(int major, int minor, int profile_mask, bool forward_compatible) {
  const bool has_core = major > 3 || (major == 3 && minor >= 2);
  return {false, major, minor, has_core && (profile_mask & 1) != 0, forward_compatible && major >= 3};
}

/// GLX_ARB_create_context and WGL_ARB_create_context use the same numbers.
Profile arb_profile(const Value& list) {
  const int major = attribute(list, 0x2091).value_or(1);
  const int minor = attribute(list, 0x2092).value_or(0);
  const int mask = attribute(list, 0x9126).value_or(1);
  if ((mask & 4) != 0) return {.es = true, .major = major, .minor = minor};
  return desktop_profile(major, minor, mask, (attribute(list, 0x2094).value_or(0) & 2) != 0);
}

WindowEvent create_context(Handle context, Handle share_with, const Profile& profile, const SharedConfig& config) {
  if (context == 0) return Nothing{};
  return CreateContext{context, share_with, profile, config};
}

WindowEvent make_current(const Call& call, Handle context, Handle draw, Handle read, const Profile& if_unknown = {}) {
  if (has_failed(call)) return Nothing{};
  return MakeCurrent{context, draw, read, if_unknown};
}

WindowEvent create_pbuffer(Handle pbuffer, std::int64_t width, std::int64_t height, const SharedConfig& config,
                           const PbufferTexture& texture = {}, bool srgb = false) {
  if (pbuffer == 0) return Nothing{};
  return CreateDrawable{pbuffer, true, static_cast<int>(width), static_cast<int>(height), srgb, config, texture};
}

/// The answer to a query of a drawable, of which `width_key` and `height_key` are the two that matter.
WindowEvent size_told(Handle drawable, const Call& query, int width_key, int height_key) {
  const auto side = [&](int key) { return query[2].integer() == key ? static_cast<int>(handle_of(query[3])) : 0; };
  if (side(width_key) <= 0 && side(height_key) <= 0) return Nothing{};
  return SizeTold{drawable, side(width_key), side(height_key)};
}

/// All window systems take the first glyph, the count and the first list, as the second to fourth argument.
WindowEvent use_font(const Call& call) {
  constexpr std::int64_t kMostGlyphs = 0x10000;
  return UseFont{static_cast<std::uint32_t>(call[3].integer()),
                 static_cast<std::uint32_t>(std::clamp<std::int64_t>(call[2].integer(), 0, kMostGlyphs))};
}

WindowEvent choose_face(Handle pbuffer, std::int64_t face) {
  if (face < 0 || face > 5) return Nothing{};
  return ChooseFace{pbuffer, static_cast<int>(face)};
}

/// From x, y, width and height, again and again.
std::vector<Rect> rectangles_in(std::span<const Value> numbers) {
  std::vector<Rect> parts;
  for (; numbers.size() >= 4; numbers = numbers.subspan(4)) {
    const auto at = [&](std::size_t i) {
      return static_cast<int>(std::clamp<std::int64_t>(numbers[i].integer(), -(1 << 20), 1 << 20));
    };
    parts.push_back({at(0), at(1), at(2), at(3)});
  }
  return parts;
}

WindowEvent create_image(const Call& call) {
  // EGL numbers 2D and 3D textures, the six faces of a cube map and renderbuffers in a row.
  constexpr std::int64_t kEglOfTexture2d = 0x30B1;
  constexpr std::uint32_t kTargets[] = {0x0DE1, 0x806F, 0x8515, 0x8516, 0x8517, 0x8518, 0x8519, 0x851A, 0x8D41};
  const auto kind = static_cast<std::size_t>(call[2].integer() - kEglOfTexture2d);
  const auto asked = [&](int key) { return attribute(call[4], key, kEglNone).value_or(0); };
  return CreateImage{
      handle_of(call.result),
      handle_of(call[1]),
      {kind < std::size(kTargets) ? kTargets[kind] : 0, handle_of(call[3]), asked(0x30BC), asked(0x30BD)},
      asked(0x3057),
      asked(0x3056)};
}

}  // namespace

std::string name_of(const Profile& profile) {
  return fmt::format("OpenGL {}{}.{}{}", profile.es ? "ES " : "", profile.major, profile.minor,
                     profile.core ? " core" : "");
}

bool is_window_system_function(std::string_view name) {
  return name.starts_with("glX") || name.starts_with("egl") || name.starts_with("wgl") || name.starts_with("CGL");
}

bool waited_for_rendering(const Call& call) {
  constexpr std::int64_t kConditionSatisfied = 0x30F6;
  constexpr std::int64_t kSignaled = 0x30F2;
  const std::string_view name = call.name();
  if (name.starts_with("eglClientWaitSync")) return call.result.integer() == kConditionSatisfied;
  if (name.starts_with("eglGetSyncAttrib")) return handle_of(call[call.arguments.size() - 1]) == kSignaled;
  return is_any(name, {"eglWaitClient", "eglWaitGL", "glXWaitGL"});
}

bool is_swap(std::string_view name) {
  return is_swap_to_eglretrace(name) ||
         is_any(name, {"glXCopySubBufferMESA", "eglPostSubBufferNV", "eglSwapBuffersRegionNOK",
                       "eglSwapBuffersRegion2NOK", "eglSwapBuffersWithFrameTokenANGLE", "glSwapAPPLE"});
}

bool is_swap_to_eglretrace(std::string_view name) {
  return is_any(name, {"glXSwapBuffers", "glXSwapBuffersMscOML", "eglSwapBuffers", "eglSwapBuffersWithDamageEXT",
                       "eglSwapBuffersWithDamageKHR", "wglSwapBuffers", "wglSwapLayerBuffers", "wglSwapMultipleBuffers",
                       "wglSwapBuffersMscOML", "wglSwapLayerBuffersMscOML", "CGLFlushDrawable"});
}

WindowEvent WindowDecoder::decode(const Call& call) {
  const std::string_view name = call.name();
  if (is_swap(name)) return is_swap_to_eglretrace(name) ? swap_of(call) : unless_eglretrace(swap_of(call));
  configs_.follow(call);
  if (name.starts_with("glX")) return decode_glx(call, name.substr(3));
  if (name.starts_with("egl")) return decode_egl(call, name.substr(3));
  if (name.starts_with("wgl")) return decode_wgl(call, name.substr(3));
  if (name.starts_with("CGL")) return decode_cgl(call, name.substr(3));
  return Nothing{};
}

Swap WindowDecoder::swap_of(const Call& call) const {
  const std::string_view name = call.name();
  const bool names_drawable = is_swap(name) && is_window_system_function(name) && name != "wglSwapMultipleBuffers";
  if (rules_ == WindowRules::eglretrace || !names_drawable) return {};
  const bool has_display = name.starts_with("glX") || name.starts_with("egl");
  Swap swap{drawable_of(handle_of(call[has_display ? 1 : 0]))};
  if (is_any(name, {"glXCopySubBufferMESA", "eglPostSubBufferNV"}) && call.arguments.size() > 2)
    swap.parts = rectangles_in(call.arguments.subspan(2));
  if (name.starts_with("eglSwapBuffersRegion")) swap.parts = rectangles_in(call[3].items());
  return swap;
}

Handle WindowDecoder::drawable_of(Handle handle) const {
  const auto other = stands_for_.find(handle);
  return other == stands_for_.end() ? handle : other->second;
}

WindowEvent WindowDecoder::unless_eglretrace(WindowEvent event) const {
  return rules_ == WindowRules::eglretrace ? Nothing{} : std::move(event);
}

WindowEvent WindowDecoder::decode_glx(const Call& call, std::string_view name) {
  const auto handle = [&](std::size_t index) { return handle_of(call[index]); };
  const auto drawable = [&](std::size_t index) { return drawable_of(handle(index)); };
  const auto config = [&] { return configs_.of(handle(1)); };
  const Handle result = handle_of(call.result);
  if (name == "CreateContext") return create_context(result, handle(2), {}, config());
  if (is_any(name, {"CreateNewContext", "CreateContextWithConfigSGIX"})) {
    return create_context(result, handle(3), {}, config());
  }
  if (name == "CreateContextAttribsARB") {
    return create_context(result, handle(2), arb_profile(call[4]), config());
  }
  if (name == "DestroyContext") return DestroyContext{handle(1)};
  if (name == "MakeCurrent") return make_current(call, handle(2), drawable(1), drawable(1));
  if (is_any(name, {"MakeContextCurrent", "MakeCurrentReadSGI"})) {
    return make_current(call, handle(3), drawable(1), drawable(2));
  }
  if (name == "CreateWindow" && result != 0 && rules_ == WindowRules::application) {
    stands_for_[handle(2)] = result;
    return CreateDrawable{.drawable = result, .config = config()};
  }
  if (name == "CreatePbuffer") {
    return create_pbuffer(result, attribute(call[2], 0x8041).value_or(0), attribute(call[2], 0x8040).value_or(0),
                          config());
  }
  if (name == "CreateGLXPbufferSGIX") return create_pbuffer(result, call[2].integer(), call[3].integer(), config());
  if (is_any(name, {"DestroyPbuffer", "DestroyGLXPbufferSGIX", "DestroyWindow"})) {
    std::erase_if(stands_for_, [&](const auto& entry) { return entry.second == handle(1); });
    return DestroyDrawable{handle(1)};
  }
  if (name == "QueryDrawable") return unless_eglretrace(size_told(drawable(1), call, 0x801D, 0x801E));
  if (name == "UseXFont") return use_font(call);
  if (name == "CopyContext") return kCopiedContext;
  return Nothing{};
}

WindowEvent WindowDecoder::decode_egl(const Call& call, std::string_view name) {
  const auto handle = [&](std::size_t index) { return handle_of(call[index]); };
  const auto asked = [&](std::size_t index, int key) { return attribute(call[index], key, kEglNone); };
  const auto asks_srgb = [&](std::size_t index) { return asked(index, 0x309D) == 0x3089; };
  const auto config = [&] { return configs_.of(handle(1)); };
  constexpr int kWidth = 0x3057;
  constexpr int kHeight = 0x3056;
  if (name == "BindAPI" && !has_failed(call)) bound_desktop_api_[call.thread] = call[0].integer() == 0x30A2;
  if (name == "CreateContext") {
    const int major = asked(3, 0x3098).value_or(1);
    const int minor = asked(3, 0x30FB).value_or(0);
    const bool forward = (asked(3, 0x30FC).value_or(0) & 2) != 0 || asked(3, 0x31B1).value_or(0) != 0;
    const Profile profile = bound_desktop_api_[call.thread]
                                ? desktop_profile(major, minor, asked(3, 0x30FD).value_or(1), forward)
                                : Profile{.es = true, .major = major, .minor = minor};
    return create_context(handle_of(call.result), handle(2), profile, config());
  }
  if (name == "DestroyContext") return DestroyContext{handle(1)};
  if (name == "MakeCurrent") {
    // Android's Java side makes contexts that the recorder does not see.
    const Profile likely = bound_desktop_api_[call.thread] ? Profile{} : Profile{.es = true, .major = 2};
    return make_current(call, handle(3), handle(1), handle(2), likely);
  }
  if (is_any(name, {"CreateImage", "CreateImageKHR"}) && !has_failed(call)) return create_image(call);
  if (is_any(name, {"DestroyImage", "DestroyImageKHR"})) return DestroyImage{handle(1)};
  if (name == "ReleaseThread") {
    bound_desktop_api_.erase(call.thread);
    return MakeCurrent{};
  }
  if (name == "CreatePbufferSurface") {
    PbufferTexture texture;
    if (asked(2, 0x3080) == 0x305D && rules_ == WindowRules::application) texture.format = kRgb;
    return create_pbuffer(handle_of(call.result), asked(2, kWidth).value_or(0), asked(2, kHeight).value_or(0), config(),
                          texture, asks_srgb(2));
  }
  if (name.starts_with("Create") && (name.ends_with("Surface") || name.ends_with("SurfaceEXT")) && !has_failed(call)) {
    // ANGLE lets an application fix the size of its window.
    return CreateDrawable{.drawable = handle_of(call.result),
                          .width = asked(3, kWidth).value_or(0),
                          .height = asked(3, kHeight).value_or(0),
                          .srgb = asks_srgb(3),
                          .config = config()};
  }
  if (name == "QuerySurface" && !has_failed(call))
    return unless_eglretrace(size_told(handle(1), call, kWidth, kHeight));
  if (name == "DestroySurface") return DestroyDrawable{handle(1)};
  if (name == "BindTexImage" && !has_failed(call)) return BindTexImage{handle(1)};
  return Nothing{};
}

WindowEvent WindowDecoder::decode_wgl(const Call& call, std::string_view name) {
  const auto handle = [&](std::size_t index) { return handle_of(call[index]); };
  const auto drawable = [&](std::size_t index) { return drawable_of(handle(index)); };
  const auto config = [&] {
    const auto known = pixel_formats_.find(drawable(0));
    return configs_.of(known == pixel_formats_.end() ? last_pixel_format_ : known->second);
  };
  const Handle result = handle_of(call.result);
  if (name == "SetPixelFormat" && !has_failed(call)) {
    // A window keeps its format for life, so another format means that another window got this handle.
    last_pixel_format_ = handle(1);
    const Handle before = std::exchange(pixel_formats_[handle(0)], handle(1));
    if (before != 0 && before != handle(1)) return unless_eglretrace(CreateDrawable{.drawable = handle(0)});
  }
  if (is_any(name, {"CreateContext", "CreateLayerContext"})) return create_context(result, 0, {}, config());
  if (name == "CreateContextAttribsARB") return create_context(result, handle(1), arb_profile(call[2]), config());
  if (name == "DeleteContext") return DestroyContext{handle(0)};
  if (name == "ShareLists" && !has_failed(call)) return ShareLists{.context = handle(1), .share_with = handle(0)};
  if (name == "MakeCurrent") return make_current(call, handle(1), drawable(0), drawable(0));
  if (name.starts_with("MakeContextCurrent")) return make_current(call, handle(2), drawable(0), drawable(1));
  if (name.starts_with("UseFont") && !has_failed(call)) return use_font(call);
  if (name == "CopyContext") return kCopiedContext;
  if (name.starts_with("DXRegisterObject")) return Unsupported{"it shares a Direct3D object, which the trace lacks"};
  return decode_wgl_pbuffer(call, name);
}

WindowEvent WindowDecoder::decode_wgl_pbuffer(const Call& call, std::string_view name) {
  const Handle first = handle_of(call[0]);
  const Handle result = handle_of(call.result);
  const bool follows_application = rules_ == WindowRules::application;
  if (name.starts_with("CreatePbuffer")) {
    const auto asks = [&](int key, int value) { return follows_application && attribute(call[4], key) == value; };
    PbufferTexture texture;
    if (asks(0x2073, 0x2078)) texture.target = kTextureCubeMap;
    if (asks(0x2073, 0x2079)) texture.target = kTexture1D;
    if (asks(0x2073, 0x20A2)) texture.target = kTextureRectangle;
    if (asks(0x2072, 0x2075)) texture.format = kRgb;
    pixel_formats_[result] = handle_of(call[1]);
    return create_pbuffer(result, call[2].integer(), call[3].integer(), configs_.of(handle_of(call[1])), texture);
  }
  if (name.starts_with("GetPbufferDC")) stands_for_[result] = first;
  if (name.starts_with("ReleasePbufferDC")) stands_for_.erase(handle_of(call[1]));
  if (name.starts_with("DestroyPbuffer")) return DestroyDrawable{first};
  if (has_failed(call)) return Nothing{};
  if (name == "BindTexImageARB") return BindTexImage{first, follows_application && call[1].integer() == 0x20A7};
  if (name != "SetPbufferAttribARB") return Nothing{};
  return unless_eglretrace(choose_face(first, attribute(call[1], 0x207C).value_or(0) - 0x207D));
}

WindowEvent WindowDecoder::decode_cgl(const Call& call, std::string_view name) {
  const auto handle = [&](std::size_t index) { return handle_of(call[index]); };
  if (call.result.integer() != 0) return Nothing{};  // Anything but kCGLNoError.
  if (name == "ChoosePixelFormat") {
    const int version = attribute(call[0], 99, 0, is_cgl_flag).value_or(0x1000);
    pixel_format_profiles_[handle(1)] =
        version < 0x3200 ? Profile{} : desktop_profile(version >> 12, (version >> 8) & 0xF, 1, true);
  }
  if (name == "CreateContext") {
    stands_for_.erase(handle(2));
    return create_context(handle(2), handle(1), pixel_format_profiles_[handle(0)], configs_.of(handle(0)));
  }
  if (name == "DestroyContext") return DestroyContext{handle(0)};
  if (name == "SetCurrentContext") {
    cgl_current_[call.thread] = handle(0);
    return cgl_current(call.thread);
  }
  if (name == "SetSurface" || (name == "SetPBuffer" && rules_ == WindowRules::application)) {
    const bool is_pbuffer = name == "SetPBuffer";
    const Handle surface = handle(is_pbuffer ? 1 : 3);
    const bool stays = std::exchange(stands_for_[handle(0)], surface) == surface;
    if (stays && is_pbuffer) return choose_face(surface, call[2].integer() - kTextureCubeMap - 2);
    if (cgl_current_[call.thread] == handle(0)) return cgl_current(call.thread);
  }
  if (name == "CopyContext") return kCopiedContext;
  if (name == "TexImageIOSurface2D") return Unsupported{"the trace lacks the pixels of the IOSurface"};
  return unless_eglretrace(decode_cgl_surface(call, name));
}

WindowEvent WindowDecoder::decode_cgl_surface(const Call& call, std::string_view name) {
  constexpr int kBackingSize = 304;
  const Handle surface = drawable_of(handle_of(call[0]));
  if (name == "CreatePBuffer") {
    const PbufferTexture texture{static_cast<std::uint32_t>(call[2].integer()),
                                 static_cast<std::uint32_t>(call[3].integer())};
    return create_pbuffer(handle_of(call[5]), call[0].integer(), call[1].integer(), configs_.of(0), texture);
  }
  if (name == "DestroyPBuffer") return DestroyDrawable{handle_of(call[0])};
  if (name == "TexImagePBuffer") return BindTexImage{handle_of(call[1])};
  if (name == "SetOffScreen") return SizeTold{surface, call[1].integer(), call[2].integer()};
  if (name == "SetParameter" && call[1].integer() == kBackingSize && call[2].items().size() >= 2)
    return SizeTold{surface, call[2].items()[0].integer(), call[2].items()[1].integer()};
  return Nothing{};
}

/// A context without a surface of its own still gets a window, as NSOpenGLView attaches one unseen.
WindowEvent WindowDecoder::cgl_current(std::uint32_t thread) {
  const Handle context = cgl_current_[thread];
  return MakeCurrent{context, drawable_of(context), drawable_of(context)};
}

}  // namespace retrace
