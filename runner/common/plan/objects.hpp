#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/function.hpp"
#include "plan/flow.hpp"
#include "plan/patches.hpp"
#include "plan/shader_facts.hpp"
#include "trace/call_store.hpp"

// The analysis' picture of GL's objects: their cells, and just enough of their state to tell which cells a call
// touches. As in GL, an object lives on after its deletion for as long as something is bound or attached to it.

namespace retrace::plan {

template <class Object>
using Ref = std::shared_ptr<Object>;
template <class Object>
using Names = std::unordered_map<std::uint64_t, Ref<Object>>;

/// The bytes of buffers and client arrays are kept up to this size, which holds a quad.
constexpr std::size_t kMostKnownBytes = 256;

struct Buffer {
  Cell storage;  ///< Its size.
  Cell bytes;
  std::optional<std::uint64_t> mapped_at;  ///< The address in the recorded process.
  std::string known_bytes;
  ByteRanges ranges;
  std::int64_t size = 0;
  std::uint64_t mapped_offset = 0;
  Position mapped_by = 0;
  bool is_drawn = false;  ///< A shader or a read-back has written to it.
  bool takes_uploads = true;
};

enum class Content : std::uint8_t { colour, depth_or_stencil, depth_and_stencil };

struct Shape {
  Extent extent;
  std::int64_t format = 0;
  std::int64_t type = 0;  ///< Of the upload that made it, by which ES picks a size for a format without one.
  bool has_samples = false;
};

/// Also a renderbuffer, or one buffer of a window.
struct Texture {
  Cell all;
  Cell shapes;  ///< Sizes and formats, with a part for each level and below it for each face.
  Cell texels;  ///< With a part for each level and below it for each layer or face.
  std::uint32_t target = 0;
  std::map<std::pair<std::int64_t, std::int64_t>, Shape> shape_of;  ///< By level and face.
  bool is_immutable = false;
  std::int64_t base_level = 0;
  std::int64_t max_level = 1000;
  bool are_levels_known = true;
  bool makes_own_mipmaps = false;
  Ref<Buffer> buffer;   ///< Of a buffer texture.
  Ref<Texture> origin;  ///< Of a view.
  std::optional<Cell> parameters;
  std::map<Cell, Patches> patches;  ///< By the cell of a flat image.
  bool is_drawn = false;            ///< A render or a copy has written to it.
  /// The last frame that rendered to it, and a bit for each level that a render of that frame has reached.
  std::pair<std::size_t, std::uint32_t> rendered;
};

/// One level of a texture: all of it, or one layer or face.
struct Surface {
  Ref<Texture> texture;
  std::int64_t level = 0;
  std::optional<std::int64_t> layer;
};

constexpr std::size_t kColourPoints = 16;
constexpr std::size_t kDepthPoint = kColourPoints;
constexpr std::size_t kStencilPoint = kColourPoints + 1;
/// In place of a point: no buffer, or any of a window's two.
constexpr int kNoPoint = -1, kEitherPoint = -2;

struct Framebuffer {
  std::array<Surface, kStencilPoint + 1> points;  ///< A window has its back buffer at 0 and its front buffer at 1.
  std::vector<int> draw_points = {0};
  int read_point = 0;
  bool is_window = false;
  std::optional<Cell> state;   ///< All of the above.
  std::optional<Cell> status;  ///< The last time that the application asked whether it is complete.
};

struct Drawable {
  Ref<Texture> back, front, depth_and_stencil;
  bool was_current = false;
  Extent largest_viewport;
  bool has_grown = false;  ///< Since the last swap.
};

struct Shader {
  Cell source;
  Cell binary;
  std::uint32_t stage = 0;
  ShaderFacts written = {ShaderAccess::anything()};
  ShaderFacts compiled;
};

struct Program {
  Cell all;
  Cell build;  ///< Links, and the locations that were asked for.
  Cell uniforms;
  std::vector<Ref<Shader>> shaders;
  std::map<std::string, int> attribute_locations;
  ShaderAccess reach;
  std::uint64_t vertex_cost = 0;
  std::uint64_t pixel_cost = 0;  ///< Or of one invocation of a compute shader.
  int links = 0;
  bool is_known_to_link = false;  ///< The recording shows that its last link worked.
  bool has_both_stages = false;
  bool has_only_both_stages = false;
  bool has_moved_outputs = false;
  /// Where it is known to colour every pixel of a primitive whose corners come from one attribute.
  std::optional<PlainPosition> position;
  int coloured_channels = 0;
  /// While all of its samplers, and the values of its single numbers, are known.
  std::optional<std::vector<SamplerUse>> samplers;
  std::map<std::string, std::int64_t> locations;                  ///< Of the uniforms that were asked for.
  std::map<std::int64_t, double> scalars;                         ///< By location, of all those.
  std::map<std::array<std::int64_t, 3>, Units> integer_uniforms;  ///< Their values, as any of them may be a sampler.
};

struct Pipeline {
  std::vector<Ref<Program>> programs;  ///< All that ever gave it a stage.
  Ref<Program> active;
};

struct Attribute {
  Ref<Buffer> buffer;
  std::string known_bytes;  ///< Of a small client array.
  std::int64_t floats = 0;  ///< For each vertex; 0 for another type.
  std::int64_t stride = 0;
  std::uint64_t offset = 0;
  bool is_enabled = false;
};

struct VertexArray {
  Cell state;
  std::map<std::uint64_t, Attribute> attributes;  ///< By index, or by a key of an array of the fixed function.
  Ref<Buffer> elements;
  bool is_plain = true;  ///< Set up by glVertexAttribPointer alone.
};

struct Feedback {
  Cell progress;  ///< How far it has written.
  Cell count;     ///< How far it had written when it last ended.
  std::map<std::uint64_t, Ref<Buffer>> buffers;
  bool is_active = false;
};

struct Query {
  Cell result;
};

struct DisplayList {
  Cell definition;
  CallStore calls;         ///< Without those that repeat what an earlier vertex of their row did.
  std::size_t weight = 0;  ///< The memory of `calls`, in calls.
  bool is_glyph = false;   ///< The window system made it, from a font.
};

/// The calls that an object's existence rests on.
struct Lifetime {
  Position made = 0;
  bool awaits_first_use = false;  ///< glGen* only hands out a name. The first binding makes the object.
};
using Lifetimes = std::map<std::pair<ObjectClass, std::uint64_t>, Lifetime>;

struct ShareGroup {
  Lifetimes lifetimes;
  std::optional<Cell> samplers;  ///< The parameters of all of them.
  Names<Buffer> buffers;
  Names<Texture> textures;
  Names<Texture> default_textures;  ///< By target. Drivers may share them too.
  Names<Texture> renderbuffers;
  Names<Shader> shaders;
  Names<Program> programs;
  std::map<std::uint64_t, Ref<DisplayList>> lists;
  int contexts = 0;
};

}  // namespace retrace::plan
