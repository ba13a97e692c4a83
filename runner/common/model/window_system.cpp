#include "model/window_system.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>

namespace retrace {
namespace {

using namespace window;

constexpr int kEglNone = 0x3038;
// In each window system, the attribute for sample buffers stands next to that for samples.
constexpr int kGlxSamples = 100001;
constexpr int kEglSamples = 0x3031;
constexpr int kWglSamples = 0x2042;
constexpr int kCglSamples = 56;
constexpr int kGlxVisualId = 0x800B;
constexpr int kGlxSrgb = 0x20B2;
constexpr int kWglSrgb = 0x20A9;
constexpr Unsupported kCopiedContext{"EGL cannot copy one context's state into another"};

bool is_any(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// A handle, also where it was recorded as an output or as a structure such as XVisualInfo.
Handle handle_of(const Value& value) {
  if (value.items().empty()) return value.integer();
  // Two XVisualInfos are the same visual if their second member, the id, is.
  const bool is_visual_info = value.kind == Value::Kind::structure && value.size > 1;
  return handle_of(value.items()[is_visual_info ? 1 : 0]);
}

/// Old recordings lack some results; only a recorded failure counts as one.
bool failed(const Call& call) { return !call.result.is_null() && call.result.integer() == 0; }

/// Looks in a list of keys and values that ends at `end`. `is_flag` picks the keys that have no value.
std::optional<int> attribute(const Value& list, int key, int end = 0, bool (*is_flag)(std::int64_t) = nullptr) {
  const auto items = list.items();
  std::optional<int> found;
  for (std::size_t i = 0; i < items.size() && items[i].integer() != end; ++i) {
    const std::int64_t this_key = items[i].integer();
    const bool has_value = (is_flag == nullptr || !is_flag(this_key)) && ++i < items.size();
    if (this_key == key) found = has_value ? static_cast<int>(items[i].integer()) : 1;
  }
  return found;
}

/// -1 means "do not care" in every window system.
Visual visual_with(std::optional<int> sample_buffers, std::optional<int> samples, std::optional<int> srgb) {
  const int count = samples.value_or(0) > 0 ? *samples : sample_buffers.value_or(0) > 0 ? 2 : 0;
  return {.samples = sample_buffers == 0 ? 0 : count, .srgb = srgb.value_or(0) > 0};
}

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

WindowEvent create_context(Handle context, Handle share_with, const Profile& profile, const Visual& visual) {
  if (context == 0) return Nothing{};
  return CreateContext{context, share_with, profile, visual};
}

WindowEvent make_current(const Call& call, Handle context, Handle draw, Handle read, const Profile& if_unknown = {}) {
  if (failed(call)) return Nothing{};
  return MakeCurrent{context, draw, read, if_unknown};
}

WindowEvent create_pbuffer(const Call& call, std::int64_t width, std::int64_t height, bool srgb = false,
                           int samples = 0) {
  if (call.result.integer() == 0) return Nothing{};
  return CreateDrawable{handle_of(call.result), true, static_cast<int>(width), static_cast<int>(height), srgb, samples};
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
  return is_any(name, {"glXSwapBuffers", "glXSwapBuffersMscOML", "eglSwapBuffers", "eglSwapBuffersWithDamageEXT",
                       "eglSwapBuffersWithDamageKHR", "wglSwapBuffers", "wglSwapLayerBuffers", "wglSwapMultipleBuffers",
                       "wglSwapBuffersMscOML", "wglSwapLayerBuffersMscOML", "CGLFlushDrawable"});
}

WindowEvent WindowDecoder::decode(const Call& call) {
  const std::string_view name = call.name();
  if (is_swap(name)) return Swap{};
  if (name.starts_with("glX")) return decode_glx(call, name.substr(3));
  if (name.starts_with("egl")) return decode_egl(call, name.substr(3));
  if (name.starts_with("wgl")) return decode_wgl(call, name.substr(3));
  if (name.starts_with("CGL")) return decode_cgl(call, name.substr(3));
  return Nothing{};
}

void WindowDecoder::remember(const Value& configurations, const Visual& visual) {
  // A configuration never changes, so one that suits a modest request too keeps what it was known to have.
  for (const Value& configuration : configurations.items()) {
    Visual& known = visuals_[handle_of(configuration)];
    known = {std::max(known.samples, visual.samples), known.srgb || visual.srgb,
             known.srgb_capable || visual.srgb_capable, std::max(known.told_samples, visual.told_samples)};
  }
}

void WindowDecoder::learn(Handle configuration, std::int64_t attribute, const Value& answer) {
  const auto value = static_cast<int>(handle_of(answer));
  if (value <= 0) return;
  if (attribute == kGlxSamples || attribute == kEglSamples || attribute == kWglSamples || attribute == kCglSamples) {
    Visual& visual = visuals_[configuration];
    visual.told_samples = value > 1 ? value : 0;
    if (visual.samples > 0)
      visual.samples = visual.told_samples;  // It asked for a least number, and this is the real one.
  }
  if (attribute == kGlxSrgb || attribute == kWglSrgb) visuals_[configuration].srgb_capable = true;
}

WindowEvent WindowDecoder::decode_glx(const Call& call, std::string_view name) {
  const auto handle = [&](std::size_t index) { return handle_of(call[index]); };
  const Handle result = handle_of(call.result);
  if (is_any(name, {"ChooseVisual", "ChooseFBConfig", "ChooseFBConfigSGIX"})) {
    // In glXChooseVisual alone, GLX_USE_GL, GLX_RGBA, GLX_DOUBLEBUFFER and GLX_STEREO stand without a value.
    const auto is_flag =
        name == "ChooseVisual" ? +[](std::int64_t key) { return key == 1 || (key >= 4 && key <= 6); } : nullptr;
    const auto asked = [&](int key) { return attribute(call[2], key, 0, is_flag); };
    remember(call.result, visual_with(asked(kGlxSamples - 1), asked(kGlxSamples), asked(kGlxSrgb)));
  }
  if ((name == "GetConfig" || name.starts_with("GetFBConfigAttrib")) && call.result.integer() == 0) {  // Success.
    learn(handle(1), call[2].integer(), call[3]);
    if (call[2].integer() == kGlxVisualId) remember(call[3], Visual(visuals_[handle(1)]));
  }
  if (name.starts_with("GetVisualFromFBConfig")) remember(call.result, Visual(visuals_[handle(1)]));
  if (name == "CreateContext") return create_context(result, handle(2), {}, visuals_[handle(1)]);
  if (is_any(name, {"CreateNewContext", "CreateContextWithConfigSGIX"})) {
    return create_context(result, handle(3), {}, visuals_[handle(1)]);
  }
  if (name == "CreateContextAttribsARB") {
    return create_context(result, handle(2), arb_profile(call[4]), visuals_[handle(1)]);
  }
  if (name == "DestroyContext") return DestroyContext{handle(1)};
  if (name == "MakeCurrent") return make_current(call, handle(2), handle(1), handle(1));
  if (is_any(name, {"MakeContextCurrent", "MakeCurrentReadSGI"})) {
    return make_current(call, handle(3), handle(1), handle(2));
  }
  if (name == "CreatePbuffer") {
    return create_pbuffer(call, attribute(call[2], 0x8041).value_or(0), attribute(call[2], 0x8040).value_or(0));
  }
  if (name == "CreateGLXPbufferSGIX") return create_pbuffer(call, call[2].integer(), call[3].integer());
  if (is_any(name, {"DestroyPbuffer", "DestroyGLXPbufferSGIX", "DestroyWindow"})) return DestroyDrawable{handle(1)};
  if (name == "CopyContext") return kCopiedContext;
  return Nothing{};
}

WindowEvent WindowDecoder::decode_egl(const Call& call, std::string_view name) {
  const auto handle = [&](std::size_t index) { return handle_of(call[index]); };
  const auto asked = [&](std::size_t index, int key) { return attribute(call[index], key, kEglNone); };
  const auto asks_srgb = [&](std::size_t index) { return asked(index, 0x309D) == 0x3089; };
  if (name == "ChooseConfig") remember(call[2], visual_with(asked(1, kEglSamples + 1), asked(1, kEglSamples), {}));
  if (name == "GetConfigAttrib" && !failed(call)) learn(handle(1), call[2].integer(), call[3]);
  if (name == "BindAPI" && !failed(call)) bound_desktop_api_[call.thread] = call[0].integer() == 0x30A2;
  if (name == "CreateContext") {
    const int major = asked(3, 0x3098).value_or(1);
    const int minor = asked(3, 0x30FB).value_or(0);
    const bool forward = (asked(3, 0x30FC).value_or(0) & 2) != 0 || asked(3, 0x31B1).value_or(0) != 0;
    const Profile profile = bound_desktop_api_[call.thread]
                                ? desktop_profile(major, minor, asked(3, 0x30FD).value_or(1), forward)
                                : Profile{.es = true, .major = major, .minor = minor};
    return create_context(handle_of(call.result), handle(2), profile, visuals_[handle(1)]);
  }
  if (name == "DestroyContext") return DestroyContext{handle(1)};
  if (name == "MakeCurrent") {
    // Android's Java side makes contexts that the recorder does not see.
    const Profile likely = bound_desktop_api_[call.thread] ? Profile{} : Profile{.es = true, .major = 2};
    return make_current(call, handle(3), handle(1), handle(2), likely);
  }
  if (name == "ReleaseThread") {
    bound_desktop_api_.erase(call.thread);
    return MakeCurrent{};
  }
  if (name == "CreatePbufferSurface") {
    return create_pbuffer(call, asked(2, 0x3057).value_or(0), asked(2, 0x3056).value_or(0), asks_srgb(2),
                          visuals_[handle(1)].samples);
  }
  if (name.starts_with("Create") && (name.ends_with("Surface") || name.ends_with("SurfaceEXT")) && !failed(call)) {
    return CreateDrawable{
        .drawable = handle_of(call.result), .srgb = asks_srgb(3), .samples = visuals_[handle(1)].samples};
  }
  if (name == "DestroySurface") return DestroyDrawable{handle(1)};
  if (name == "BindTexImage" && !failed(call)) return BindTexImage{handle(1)};
  return Nothing{};
}

WindowEvent WindowDecoder::decode_wgl(const Call& call, std::string_view name) {
  const auto handle = [&](std::size_t index) { return handle_of(call[index]); };
  const auto drawable = [&](std::size_t index) {
    const auto pbuffer = stands_for_.find(handle(index));
    return pbuffer == stands_for_.end() ? handle(index) : pbuffer->second;
  };
  const Handle result = handle_of(call.result);
  if (is_any(name, {"ChoosePixelFormatARB", "ChoosePixelFormatEXT"})) {
    const auto asked = [&](int key) { return attribute(call[1], key); };
    remember(call[4], visual_with(asked(kWglSamples - 1), asked(kWglSamples), asked(kWglSrgb)));
  }
  if (name.starts_with("GetPixelFormatAttribiv") && !failed(call)) {
    const auto keys = call[4].items();
    const auto answers = call[5].items();
    for (std::size_t i = 0; i < std::min(keys.size(), answers.size()); ++i)
      learn(handle(1), keys[i].integer(), answers[i]);
  }
  if (name == "SetPixelFormat" && !failed(call)) last_device_visual_ = device_visuals_[handle(0)] = visuals_[handle(1)];
  if (name.starts_with("CreatePbuffer")) device_visuals_[result] = visuals_[handle(1)];
  const auto device_visual = [&] {
    const auto known = device_visuals_.find(drawable(0));
    return known == device_visuals_.end() ? last_device_visual_ : known->second;
  };
  if (is_any(name, {"CreateContext", "CreateLayerContext"})) {
    return create_context(result, 0, {}, device_visual());
  }
  if (name == "CreateContextAttribsARB") {
    return create_context(result, handle(1), arb_profile(call[2]), device_visual());
  }
  if (name == "DeleteContext") return DestroyContext{handle(0)};
  if (name == "ShareLists" && !failed(call)) return ShareLists{.context = handle(1), .share_with = handle(0)};
  if (name == "MakeCurrent") return make_current(call, handle(1), drawable(0), drawable(0));
  if (name.starts_with("MakeContextCurrent")) return make_current(call, handle(2), drawable(0), drawable(1));
  if (name.starts_with("CreatePbuffer")) return create_pbuffer(call, call[2].integer(), call[3].integer());
  if (name.starts_with("GetPbufferDC")) stands_for_[result] = handle(0);
  if (name.starts_with("ReleasePbufferDC")) stands_for_.erase(handle(1));
  if (name.starts_with("DestroyPbuffer")) return DestroyDrawable{handle(0)};
  if (name == "BindTexImageARB" && !failed(call)) return BindTexImage{handle(0)};
  if (name == "CopyContext") return kCopiedContext;
  if (name.starts_with("DXRegisterObject")) return Unsupported{"it shares a Direct3D object, which the trace lacks"};
  return Nothing{};
}

WindowEvent WindowDecoder::decode_cgl(const Call& call, std::string_view name) {
  const auto handle = [&](std::size_t index) { return handle_of(call[index]); };
  const auto current = [&] {
    // A context without a surface of its own still gets a window, as NSOpenGLView attaches one unseen.
    const Handle context = cgl_current_[call.thread];
    const Handle surface = stands_for_.try_emplace(context, context).first->second;
    return MakeCurrent{context, surface, surface};
  };
  if (call.result.integer() != 0) return Nothing{};  // Anything but kCGLNoError.
  if (name == "ChoosePixelFormat") {
    const auto asked = [&](int key) {
      return attribute(call[0], key, 0, [](std::int64_t flag) {
        const auto valued = {7, 8, 11, 12, 13, 14, 55, 56, 70, 84, 99, 128};
        return std::find(valued.begin(), valued.end(), flag) == valued.end();
      });
    };
    visuals_[handle(1)] = visual_with(asked(kCglSamples - 1), asked(kCglSamples), {});  // Its address is used again.
    const int version = asked(99).value_or(0x1000);
    pixel_format_profiles_[handle(1)] =
        version < 0x3200 ? Profile{} : desktop_profile(version >> 12, (version >> 8) & 0xF, 1, true);
  }
  if (name == "DescribePixelFormat") learn(handle(0), call[2].integer(), call[3]);
  if (name == "CreateContext") {
    stands_for_.erase(handle(2));
    return create_context(handle(2), handle(1), pixel_format_profiles_[handle(0)], visuals_[handle(0)]);
  }
  if (name == "DestroyContext") return DestroyContext{handle(0)};
  if (name == "SetCurrentContext") {
    cgl_current_[call.thread] = handle(0);
    return current();
  }
  if (name == "SetSurface") {
    stands_for_[handle(0)] = handle(3);
    if (cgl_current_[call.thread] == handle(0)) return current();
  }
  if (name == "CopyContext") return kCopiedContext;
  if (name == "TexImageIOSurface2D") return Unsupported{"the trace lacks the pixels of the IOSurface"};
  return Nothing{};
}

}  // namespace retrace
