#pragma once

#include <epoxy/gl.h>

#include <map>
#include <set>

#include "plan/objects.hpp"

namespace retrace::plan {

/// The switches of glEnable that decide which cells a render touches.
enum Capability : std::uint32_t {
  kScissorTest = 1 << 0,
  kDepthTest = 1 << 1,
  kStencilTest = 1 << 2,
  kDiscard = 1 << 3,
  kBlend = 1 << 4,
  kCull = 1 << 5,
  kColourMaterial = 1 << 6,
};

struct TextureBinding {
  Cell cell;
  Ref<Texture> texture;

  bool operator==(const TextureBinding&) const = default;
};

constexpr std::uint64_t colour_material_mode_of(std::uint64_t face, std::uint64_t colours) {
  return (face & 0xff) << 16 | (colours & 0xffff);
}

/// What glPushAttrib saves. A switch that may be on counts as on.
struct Attributes {
  std::uint32_t switches = 0;
  std::uint32_t masked_colours = 0;  ///< A bit for each draw buffer that has a channel masked.
  bool is_depth_masked = false;
  bool is_stencil_masked = false;
  std::optional<Area> scissor;
  bool is_scissor_certain = true;  ///< If its switch says on, the test is on, and for all viewports.
  std::optional<Area> viewport;
  bool culls_only_back = true;
  bool is_front_clockwise = false;
  std::uint64_t colour_material_mode = colour_material_mode_of(GL_FRONT_AND_BACK, GL_AMBIENT_AND_DIFFUSE);
  std::uint32_t matrix_mode = 0;
  std::uint32_t active_unit = 0;
  std::map<std::pair<std::uint32_t, std::uint32_t>, TextureBinding> textures;  ///< By unit and target.
  std::int64_t list_base = 0;

  bool operator==(const Attributes&) const = default;
};

struct SavedAttributes {
  std::uint32_t mask = 0;
  Attributes attributes;
  std::vector<int> draw_points;
  int read_point = 0;
  Cell scope;  ///< Stands for the masks of this push and of all below it.
};

struct SavedClientAttributes {
  std::uint32_t mask = 0;
  Ref<VertexArray> vertex_array;
  VertexArray contents;
  std::unordered_map<std::uint32_t, Ref<Buffer>> buffers;
  std::uint32_t client_unit = 0;
  std::map<std::int64_t, std::int64_t> pixel_store;
};

struct ImageBinding {
  Ref<Texture> texture;
  bool is_writable = true;
};

/// A display list between glNewList and glEndList.
struct Compilation {
  std::uint64_t name = 0;
  Ref<DisplayList> list;
  bool executes = false;
  std::vector<Key> row;  ///< What the vertex calls since the last other call have set.
  Position row_end = 0;
};

struct Context {
  Ref<ShareGroup> shared;
  bool is_es = false;
  int major_version = 1;
  bool has_immediate_mode = true;

  Cell state;         ///< All of the following.
  Cell output_state;  ///< What clears, copies and pictures depend on as well as draws.
  Cell bindings;      ///< Of textures.
  Cell active_unit;
  Cell matrix_mode;
  Cell current_program;
  Cell depth_test;
  Cell stencil_test;
  Cell raster_position;  ///< Not a part of `state`, since it is computed from that.
  Cell current_values;   ///< Nor are these: the normal, the coordinates, the next two, and so on.
  Cell colour;
  Cell materials;
  Cell accumulation;  ///< The accumulation buffer. Only clears of it have a rule.

  /// Every call changes it, from a frame's first call of immediate mode on. See plan/immediate_mode.hpp.
  Cell frame_calls;
  std::optional<std::set<Cell>> values_of_frame;  ///< The current values that were set since that call.

  Attributes attributes;
  std::vector<SavedAttributes> attribute_stack;
  std::vector<SavedClientAttributes> client_stack;
  std::map<std::uint64_t, int> matrix_depths;  ///< By stack; those at the bottom are left out.
  /// The switches and modes under which a triangle may leave some of its pixels alone, or reach others.
  std::set<std::int64_t> odd_rasterisation;
  std::optional<Cell> viewport;
  std::map<std::int64_t, std::int64_t> pixel_store;  ///< The parameters that were set.
  /// The calls that pushed or began something that has not ended, by its kind.
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<Position>> brackets;
  Lifetimes lifetimes;
  bool may_test_depth_bounds = false;  ///< Sticky. That test reads depth even where the depth test is off.
  bool scissor_was_set = false;
  bool is_selecting = false;
  std::uint32_t client_unit = 0;
  std::uint32_t highest_unit = 0;

  Names<Framebuffer> framebuffers;
  Names<VertexArray> vertex_arrays;
  Names<Feedback> feedbacks;
  Names<Query> queries;
  Names<Pipeline> pipelines;

  Ref<Drawable> drawable;
  Ref<Framebuffer> window_to_draw, window_to_read, draw_framebuffer, read_framebuffer;
  Ref<Texture> renderbuffer;
  Ref<VertexArray> vertex_array;
  Ref<Feedback> feedback;
  Ref<Program> program;
  Ref<Pipeline> pipeline;
  Ref<Query> condition;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Ref<Query>> active_queries;  ///< By target and index.
  std::unordered_map<std::uint32_t, Ref<Buffer>> buffers;                        ///< By target.
  std::map<std::pair<std::uint32_t, std::uint64_t>, Ref<Buffer>> indexed_buffers;
  std::map<std::uint64_t, ImageBinding> images;

  std::optional<Compilation> compilation;
};

}  // namespace retrace::plan
