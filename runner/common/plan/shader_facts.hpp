#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace retrace::plan {

/// A set of texture units. The last one stands for all from there on.
class Units {
 public:
  void add(std::uint64_t unit) { bits_.set(index(unit)); }
  void add_all() { bits_.set(); }
  bool has(std::uint64_t unit) const { return bits_[index(unit)]; }
  void operator|=(const Units& other) { bits_ |= other.bits_; }

 private:
  static constexpr std::size_t kCount = 128;
  static std::size_t index(std::uint64_t unit) { return unit < kCount ? unit : kCount - 1; }
  std::bitset<kCount> bits_;
};

/// What a shader may do, judged by the words in its source. Doubt counts as "may".
struct ShaderAccess {
  bool samples = false;
  Units bound_units;          ///< By layout(binding = N).
  bool reads_memory = false;  ///< Images, storage buffers and atomic counters.
  bool writes_memory = false;
  bool fetches = false;  ///< From the framebuffer.

  static ShaderAccess anything();
  void operator|=(const ShaderAccess& other);
};

/// A vertex shader whose position is one of its attributes, as it is.
struct PlainPosition {
  std::string attribute;
  std::optional<int> location;  ///< By layout(location = N).
  int components = 0;           ///< How many of x, y, z and w come from the attribute. The rest are z = 0, w = 1.
};

struct SamplerUse {
  std::string name;
  std::uint32_t target = 0;  ///< 0 for any.
  /// Nothing where it may take any level. Otherwise each use names its level, by a number or by a uniform.
  std::optional<std::vector<std::variant<double, std::string>>> levels;
};

struct ShaderFacts {
  ShaderAccess reach;
  std::optional<PlainPosition> position;
  /// As a fragment shader: so many channels of each fragment's first colour get a value that hides the old one.
  int coloured_channels = 0;
  std::optional<std::vector<SamplerUse>> samplers;  ///< All that it uses, if they are plain uniforms.
  std::uint64_t cost = 0;                           ///< Of one run, as Flow::costs counts.
};

ShaderFacts examine_shader(std::string_view source);

}  // namespace retrace::plan
