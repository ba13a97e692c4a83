#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "protocol/replay_spec.hpp"
#include "trace/call.hpp"

namespace retrace {

/// A context, a drawable or a configuration, by its value in the trace. 0 is none.
using Handle = std::uint64_t;

enum class Trait : std::uint8_t {
  red_bits,
  alpha_bits,
  depth_bits,
  stencil_bits,
  all_color_bits,
  sample_buffers,
  samples,
  srgb,
  double_buffer,
};

/// What a trace shows of a visual, a framebuffer configuration or a pixel format.
struct WindowConfig {
  using Traits = std::map<Trait, int>;
  Traits asked;  ///< The least that would do. 0 is there only where the window system then gives none.
  Traits told;   ///< The answers to queries.

  /// Keeps the greater of each, so that the result has every buffer that either has.
  void add(const WindowConfig& other);
};
/// Later queries add to it.
using SharedConfig = std::shared_ptr<WindowConfig>;

/// The window that the replay asks the driver for.
struct Visual {
  int red_bits = 8;
  int alpha_bits = 8;
  int depth_bits = 24;
  int stencil_bits = 8;
  int samples = 0;
  int lost_samples = 0;  ///< Of the recording, where eglretrace's rules leave them out.
  bool srgb = false;
  bool srgb_capable = false;  ///< It did not ask, but was told so. That counts in desktop GL, which has a switch.
  bool is_single_buffered = false;
};

Visual visual_of(const WindowConfig& config, WindowRules rules);

/// Hears the calls that choose configurations and that ask about them.
class WindowConfigs {
 public:
  void follow(const Call& call);
  /// Never null.
  const SharedConfig& of(Handle config);

 private:
  void follow_glx(const Call& call, std::string_view name);
  void follow_wgl(const Call& call, std::string_view name);
  /// `chosen` are in the window system's order, in which the first has no more than was asked for.
  void remember(std::span<const Value> chosen, WindowConfig::Traits asked);
  void learn(const Value& config, std::span<const int> keys, const Value& key, const Value& answer);

  std::unordered_map<Handle, SharedConfig> configs_;
};

}  // namespace retrace
