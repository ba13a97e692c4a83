// Post-processing passes seldom clear their targets: they cover them with a quad. This proves that one does.
#include <endian.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "plan/access.hpp"
#include "plan/formats.hpp"

namespace retrace::plan {
namespace {

struct Corner {
  double x = 0;
  double y = 0;
  bool operator==(const Corner&) const = default;
};
using Triangle = std::array<Corner, 3>;

/// Positive where the three turn counter-clockwise.
double turn(const Corner& a, const Corner& b, const Corner& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

std::optional<Corner> corner_at(const Attribute& attribute, int components, std::int64_t index) {
  const std::string& bytes = attribute.buffer ? attribute.buffer->known_bytes : attribute.known_bytes;
  const std::uint64_t size = attribute.floats * sizeof(float);
  const std::uint64_t start = attribute.offset + index * (attribute.stride != 0 ? attribute.stride : size);
  if (index < 0 || attribute.stride < 0 || start > bytes.size() || size > bytes.size() - start) return std::nullopt;
  std::array<float, 4> position = {0, 0, 0, 1};
  std::memcpy(position.data(), bytes.data() + start,
              std::min<std::int64_t>(attribute.floats, components) * sizeof(float));
  // Whole numbers of this size come through clipping and snapping without a gap.
  const auto is_round = [](float value) { return std::abs(value) <= 8 && value == std::round(value); };
  if (!is_round(position[0]) || !is_round(position[1]) || !(std::abs(position[2]) <= 1) || position[3] != 1)
    return std::nullopt;
  return Corner{position[0], position[1]};
}

bool holds_the_screen(const Triangle& triangle) {
  const double sense = turn(triangle[0], triangle[1], triangle[2]);
  for (const Corner corner : {Corner{-1, -1}, {1, -1}, {-1, 1}, {1, 1}})
    for (std::size_t edge = 0; edge < 3; ++edge)
      if (turn(triangle[edge], triangle[(edge + 1) % 3], corner) * sense < 0) return false;
  return sense != 0;
}

/// Each is the screen without one of its corners, and those two corners lie opposite each other.
bool are_halves_of_the_screen(const Triangle& first, const Triangle& second) {
  const auto missing_corner = [](const Triangle& triangle) -> std::optional<Corner> {
    const auto is_corner = [](const Corner& corner) { return std::abs(corner.x) == 1 && std::abs(corner.y) == 1; };
    if (!std::ranges::all_of(triangle, is_corner) || turn(triangle[0], triangle[1], triangle[2]) == 0)
      return std::nullopt;
    return Corner{-triangle[0].x - triangle[1].x - triangle[2].x, -triangle[0].y - triangle[1].y - triangle[2].y};
  };
  const std::optional<Corner> missing = missing_corner(first);
  return missing && missing_corner(second) == Corner{-missing->x, -missing->y};
}

/// Why a fragment of a triangle may not reach the one colour attachment as it is.
const char* obstacle_in_state(const Context& context) {
  const Attributes& attributes = context.attributes;
  const Framebuffer& framebuffer = *context.draw_framebuffer;
  const auto is_on = [&](Capability capability) { return (attributes.switches & capability) != 0; };
  if (is_on(kBlend)) return "blending is on";
  if (is_on(kDepthTest) && framebuffer.points[kDepthPoint].texture) return "the depth test is on";
  if (is_on(kStencilTest) && framebuffer.points[kStencilPoint].texture) return "the stencil test is on";
  if (is_on(kDiscard)) return "rasterizer discard is on";
  if (attributes.masked_colours != 0) return "a write mask is set";
  if (context.condition || context.is_selecting) return "rendering is conditional";
  if (!context.odd_rasterisation.empty()) return "a switch or a polygon mode may drop fragments";
  if (framebuffer.draw_points.size() != 1 || framebuffer.draw_points[0] < 0) return "it has several draw buffers";
  const Surface& surface = framebuffer.points[framebuffer.draw_points[0]];
  if (!surface.texture || (!surface.layer && has_layers(surface.texture->target))) return "the attachment has layers";
  const Extent extent = extent_of(framebuffer);
  if (extent != shape_of(surface).extent) return "another attachment is smaller";
  if (!attributes.viewport || !attributes.viewport->lies_in(extent)) return "its viewport does not lie in the image";
  const bool is_uncut = attributes.scissor && (*attributes.scissor & *attributes.viewport) == *attributes.viewport;
  return is_on(kScissorTest) && !is_uncut ? "the scissor test cuts it" : nullptr;
}

/// The index of one of the draw's vertices, where that is known.
std::optional<std::int64_t> index_at(const VertexArray& vertex_array, const GlCall& call, std::int64_t place) {
  if (!call.has("indices")) return call.get_int("first") + place;
  const std::int64_t type = call.get("type");
  const std::uint64_t size = type == GL_UNSIGNED_BYTE ? 1 : type == GL_UNSIGNED_SHORT ? 2 : 4;
  const Value& indices = call.value("indices");
  const std::string_view bytes = vertex_array.elements ? vertex_array.elements->known_bytes : indices.bytes();
  const std::uint64_t start = indices.integer() + place * size;
  if (start > bytes.size() || size > bytes.size() - start) return std::nullopt;
  std::uint32_t index = 0;
  std::memcpy(&index, bytes.data() + start, size);
  return le32toh(index);
}

/// Why the draw's triangles may leave a pixel of the viewport out.
const char* obstacle_in_shape(const Context& context, const GlCall& call) {
  const VertexArray& vertex_array = *context.vertex_array;
  const std::int64_t mode = call[0];
  const std::int64_t count = call.get("count");
  const bool is_quad = count == 4 && mode != GL_TRIANGLES;
  const bool is_plain_call =
      call.name() == "DrawArrays" || call.name() == "DrawElements" || call.name() == "DrawRangeElements";
  if (!is_plain_call || !(is_quad || count == 3 || (count == 6 && mode == GL_TRIANGLES)) ||
      (mode == GL_QUADS && !is_quad))
    return "it is no single quad or triangle";
  if (!context.program->position)
    return "its shaders do more than pass a position through and give every fragment a colour";
  const Framebuffer& framebuffer = *context.draw_framebuffer;
  if (context.program->coloured_channels < channels_of(shape_of(framebuffer.points[framebuffer.draw_points[0]])))
    return "its shader gives no value to some channels";
  const PlainPosition& position = *context.program->position;
  const auto attribute = vertex_array.attributes.find(position.location.value_or(0));
  if (!vertex_array.is_plain || attribute == vertex_array.attributes.end() || !attribute->second.is_enabled ||
      attribute->second.floats < 2)
    return "its corners do not come from a plain array of floats";

  std::array<Corner, 6> at;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::optional<Corner> corner =
        corner_at(attribute->second, position.components, index_at(vertex_array, call, i).value_or(-1));
    if (!corner) return "its corners are not known to be those of the viewport";
    at[i] = *corner;
  }
  const Triangle first = {at[0], at[1], at[2]};
  const Triangle second = count == 3                  ? first
                          : count == 6                ? Triangle{at[3], at[4], at[5]}
                          : mode == GL_TRIANGLE_STRIP ? Triangle{at[2], at[1], at[3]}
                                                      : Triangle{at[0], at[2], at[3]};
  const Attributes& attributes = context.attributes;
  for (const Triangle& triangle : {first, second}) {
    const bool is_front = (turn(triangle[0], triangle[1], triangle[2]) < 0) == attributes.is_front_clockwise;
    if ((attributes.switches & kCull) != 0 && !(attributes.culls_only_back && is_front)) return "it may be culled";
  }
  const bool covers = holds_the_screen(first) || are_halves_of_the_screen(first, second);
  return covers ? nullptr : "its triangles do not cover the viewport";
}

}  // namespace

Coverage coverage_of(const Context& context, const GlCall& call) {
  const std::int64_t mode = call[0];
  // Points and lines can reach past the viewport, and a geometry shader can make them.
  const bool has_triangles =
      mode == GL_TRIANGLES || mode == GL_TRIANGLE_STRIP || mode == GL_TRIANGLE_FAN || mode == GL_QUADS;
  if (!has_triangles) return {.obstacle = "it draws no triangles"};
  if (!context.program || !context.program->has_only_both_stages)
    return {.obstacle = "it has no program of just a vertex and a fragment shader"};
  Coverage coverage{.obstacle = obstacle_in_state(context)};
  if (coverage.obstacle == nullptr) coverage.obstacle = obstacle_in_shape(context, call);
  if (context.odd_rasterisation.empty()) coverage.area = context.attributes.viewport;
  return coverage;
}

}  // namespace retrace::plan
