// Post-processing passes seldom clear their targets: they cover them with a quad. This proves that one does.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "plan/access.hpp"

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
  if (!is_round(position[0]) || !is_round(position[1]) || !(std::abs(position[2]) < 1) || position[3] != 1)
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

/// Whether every fragment of a triangle reaches the one colour attachment as it is.
bool lets_all_fragments_through(const Context& context) {
  const Attributes& attributes = context.attributes;
  const Framebuffer& framebuffer = *context.draw_framebuffer;
  if (context.may_drop_fragments || context.condition || context.is_selecting || attributes.masked_colours != 0 ||
      framebuffer.draw_points.size() != 1 || framebuffer.draw_points[0] < 0 || !attributes.viewport)
    return false;
  const Surface& surface = framebuffer.points[framebuffer.draw_points[0]];
  if (!surface.texture || (!surface.layer && has_layers(surface.texture->target))) return false;
  const Extent extent = extent_of(framebuffer);
  const std::uint32_t obstacles = kBlend | kDiscard | (framebuffer.points[kDepthPoint].texture ? kDepthTest : 0U) |
                                  (framebuffer.points[kStencilPoint].texture ? kStencilTest : 0U) |
                                  (attributes.scissor && attributes.scissor->covers(extent) ? 0U : kScissorTest);
  return (attributes.switches & obstacles) == 0 && extent == shape_of(surface).extent &&
         attributes.viewport->covers(extent) && attributes.viewport->lies_in(extent);
}

}  // namespace

bool overdraws_everything(const Context& context, const GlCall& call) {
  const VertexArray& vertex_array = *context.vertex_array;
  if (!context.program || !context.program->position || !vertex_array.is_plain || call.name() != "DrawArrays")
    return false;
  const std::int64_t mode = call[0];
  const std::int64_t count = call[2];
  const bool is_quad = count == 4 && (mode == GL_TRIANGLE_STRIP || mode == GL_TRIANGLE_FAN);
  if (!is_quad && !(mode == GL_TRIANGLES && (count == 3 || count == 6))) return false;
  const PlainPosition& position = *context.program->position;
  const auto attribute = vertex_array.attributes.find(position.location.value_or(0));
  if (attribute == vertex_array.attributes.end() || !attribute->second.is_enabled || attribute->second.floats < 2 ||
      !lets_all_fragments_through(context))
    return false;

  std::array<Corner, 6> at;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::optional<Corner> corner = corner_at(attribute->second, position.components, call.get_int("first") + i);
    if (!corner) return false;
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
    if ((attributes.switches & kCull) != 0 && !(attributes.culls_only_back && is_front)) return false;
  }
  return holds_the_screen(first) || are_halves_of_the_screen(first, second);
}

}  // namespace retrace::plan
