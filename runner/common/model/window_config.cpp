#include "model/window_config.hpp"

#include <array>

#include "model/window_attributes.hpp"

namespace retrace {
namespace {

using enum Trait;
using Traits = WindowConfig::Traits;

/// A window system's attribute for each Trait, in their order; 0 where it has none.
using TraitKeys = std::array<int, 9>;
constexpr TraitKeys kGlxKeys = {8, 11, 12, 13, 2, 100000, 100001, 0x20B2, 5};
constexpr TraitKeys kEglKeys = {0x3024, 0x3021, 0x3025, 0x3026, 0x3020, 0x3032, 0x3031, 0, 0};
constexpr TraitKeys kWglKeys = {0x2015, 0x201B, 0x2022, 0x2023, 0, 0x2041, 0x2042, 0x20A9, 0x2011};
constexpr TraitKeys kCglKeys = {0, 11, 12, 13, 8, 55, 56, 0, 5};
constexpr int kGlxVisualId = 0x800B;

int value_of(const Traits& traits, Trait trait, int otherwise = 0) {
  const auto found = traits.find(trait);
  return found == traits.end() ? otherwise : found->second;
}

int samples_of(const Traits& traits) {
  const int buffers = value_of(traits, sample_buffers, -1);
  return buffers == 0 ? 0 : std::max(value_of(traits, samples), buffers > 0 ? 2 : 0);
}

/// `unless_named` are the traits that are 0 where a list does not name them. A list that names no trait at all shows
/// nothing, and neither does -1, which means "do not care".
Traits request_in(const Value& list, const TraitKeys& keys, std::initializer_list<Trait> unless_named, int end = 0,
                  bool (*is_flag)(std::int64_t) = nullptr) {
  Traits asked;
  for (std::size_t trait = 0; trait < keys.size(); ++trait) {
    if (const auto value = attribute(list, keys[trait], end, is_flag); value && keys[trait] != 0)
      asked[static_cast<Trait>(trait)] = *value;
  }
  if (asked.empty()) return asked;
  for (const Trait trait : unless_named) asked.try_emplace(trait, 0);
  if (value_of(asked, all_color_bits) > 24 && value_of(asked, alpha_bits) == 0) asked.erase(alpha_bits);
  asked[samples] = samples_of(asked);
  asked.erase(sample_buffers);
  std::erase_if(asked, [](const auto& entry) { return entry.second < 0; });
  return asked;
}

/// Of a PIXELFORMATDESCRIPTOR; nothing for one that was not filled in.
Traits traits_described_by(const Value& pointer) {
  const auto members = pointer.items().empty() ? pointer.items() : pointer.items()[0].items();
  const auto member = [&](std::size_t index) { return static_cast<int>(members[index].integer()); };
  if (members.size() < 20 || member(4) == 0) return {};
  return {{red_bits, member(5)},
          {alpha_bits, member(11)},
          {depth_bits, member(18)},
          {stencil_bits, member(19)},
          {double_buffer, member(2) & 1}};
}

}  // namespace

void WindowConfig::add(const WindowConfig& other) {
  for (const auto& [trait, value] : other.asked) asked[trait] = std::max(asked[trait], value);
  for (const auto& [trait, value] : other.told) told[trait] = std::max(told[trait], value);
}

Visual visual_of(const WindowConfig& config, WindowRules rules) {
  const Traits& asked = config.asked;
  const Traits& told = config.told;
  const int told_samples = samples_of(told) > 1 ? samples_of(told) : 0;
  Visual visual{
      .samples = samples_of(asked), .srgb = value_of(asked, srgb) > 0, .srgb_capable = value_of(told, srgb) > 0};
  if (rules == WindowRules::eglretrace && visual.samples == 0) {
    visual.lost_samples = told_samples;
  } else if (value_of(told, samples) > 0 || visual.samples == 0) {
    visual.samples = told_samples;
  }
  if (rules == WindowRules::eglretrace) return visual;

  // An answer of 0 where more was asked for comes from a query that failed.
  const auto amount = [&](Trait trait, int usual) {
    if (value_of(told, trait) > 0) return told.at(trait);
    return value_of(asked, trait, value_of(told, trait, usual)) > 0 ? usual : 0;
  };
  const int red = value_of(told, red_bits);
  if ((red == 5 || red == 10) && !visual.srgb) visual.red_bits = red;
  visual.alpha_bits = amount(alpha_bits, visual.alpha_bits);
  visual.depth_bits = amount(depth_bits, visual.depth_bits);
  visual.stencil_bits = amount(stencil_bits, visual.stencil_bits);
  visual.is_single_buffered = amount(double_buffer, 1) == 0;
  return visual;
}

const SharedConfig& WindowConfigs::of(Handle config) {
  SharedConfig& known = configs_[config];
  if (!known || config == 0) known = std::make_shared<WindowConfig>();
  return known;
}

void WindowConfigs::remember(std::span<const Value> chosen, Traits asked) {
  for (const Value& config : chosen) {
    of(handle_of(config))->add({asked});
    std::erase_if(asked, [](const auto& entry) { return entry.second == 0 && entry.first != double_buffer; });
  }
}

void WindowConfigs::follow(const Call& call) {
  const std::string_view name = call.name();
  if (name.starts_with("glX")) return follow_glx(call, name.substr(3));
  if (name.starts_with("wgl")) return follow_wgl(call, name.substr(3));
  if (name == "eglChooseConfig")
    remember(call[2].items(), request_in(call[1], kEglKeys, {alpha_bits, depth_bits, stencil_bits}, kEglNone));
  if (name == "eglGetConfigAttrib" && !has_failed(call)) learn(call[1], kEglKeys, call[2], call[3]);
  if (!name.starts_with("CGL") || call.result.integer() != 0) return;
  if (name == "CGLChoosePixelFormat") {
    configs_.erase(handle_of(call[1]));  // Its address is used again.
    remember(call[1].items(), request_in(call[0], kCglKeys, {depth_bits, stencil_bits, double_buffer}, 0, is_cgl_flag));
  }
  if (name == "CGLDescribePixelFormat") learn(call[0], kCglKeys, call[2], call[3]);
}

void WindowConfigs::learn(const Value& config, std::span<const int> keys, const Value& key, const Value& answer) {
  const auto found = std::ranges::find(keys, key.integer());
  const auto value = static_cast<int>(handle_of(answer));
  if (found == keys.end() || *found == 0 || answer.is_null() || value < 0) return;
  of(handle_of(config))->told[static_cast<Trait>(found - keys.begin())] = value;
}

void WindowConfigs::follow_glx(const Call& call, std::string_view name) {
  const auto copy_to = [&](const Value& visual) {
    const WindowConfig config = *of(handle_of(call[1]));
    of(handle_of(visual))->add(config);
  };
  if (name == "ChooseVisual") {
    // Here alone, GLX_USE_GL, GLX_RGBA, GLX_DOUBLEBUFFER and GLX_STEREO stand without a value.
    const auto is_flag = [](std::int64_t key) { return key == 1 || (key >= 4 && key <= 6); };
    remember(call.result.items(),
             request_in(call[2], kGlxKeys, {alpha_bits, depth_bits, stencil_bits, double_buffer}, 0, is_flag));
  }
  if (name.starts_with("ChooseFBConfig"))
    remember(call.result.items(), request_in(call[2], kGlxKeys, {alpha_bits, depth_bits, stencil_bits}));
  if ((name == "GetConfig" || name.starts_with("GetFBConfigAttrib")) && call.result.integer() == 0) {  // Success.
    learn(call[1], kGlxKeys, call[2], call[3]);
    if (call[2].integer() == kGlxVisualId) copy_to(call[3]);
  }
  if (name.starts_with("GetVisualFromFBConfig")) copy_to(call.result);
}

void WindowConfigs::follow_wgl(const Call& call, std::string_view name) {
  if (has_failed(call)) return;
  if (name == "ChoosePixelFormat") remember({&call.result, 1}, traits_described_by(call[1]));
  if (is_any(name, {"ChoosePixelFormatARB", "ChoosePixelFormatEXT"}))
    remember(call[4].items(), request_in(call[1], kWglKeys, {}));
  if (name == "DescribePixelFormat") of(handle_of(call[1]))->add({.told = traits_described_by(call[3])});
  if (name == "SetPixelFormat") {
    // Windows does not check this description, so it counts only for a format that is otherwise unknown.
    WindowConfig& config = *of(handle_of(call[1]));
    if (config.asked.empty() && config.told.empty()) config.asked = traits_described_by(call[2]);
  }
  if (name.starts_with("GetPixelFormatAttribiv")) {
    const auto keys = call[4].items();
    const auto answers = call[5].items();
    for (std::size_t i = 0; i < std::min(keys.size(), answers.size()); ++i)
      learn(call[1], kWglKeys, keys[i], answers[i]);
  }
}

}  // namespace retrace
