#include "plan/access.hpp"

#include <algorithm>

namespace retrace::plan {

Cell level_cell(Flow& flow, Cell whole, std::int64_t level, std::optional<std::int64_t> layer) {
  const Cell cell = flow.part(whole, {kLevelKey, static_cast<std::uint64_t>(level)});
  return layer ? flow.part(cell, {kLayerKey, static_cast<std::uint64_t>(*layer)}) : cell;
}

Shape shape_of(const Surface& surface) {
  const Texture& texture = *surface.texture;
  const auto found =
      texture.shape_of.find({surface.level, texture.target == GL_TEXTURE_CUBE_MAP ? surface.layer.value_or(0) : 0});
  if (found == texture.shape_of.end()) return {};
  Shape shape = found->second;
  if (surface.layer) shape.extent.depth = 1;
  return shape;
}

Cell visible_cell(const Texture& texture) {
  if (texture.buffer) return texture.buffer->bytes;
  return texture.origin ? texture.origin->texels : texture.texels;
}

Pixels pixels_of(Flow& flow, const Surface& surface, std::size_t point) {
  const Texture& texture = *surface.texture;
  if (texture.origin || texture.buffer) return {visible_cell(texture)};
  // The layers of this one are rows, which uploads count as such.
  if (texture.target == GL_TEXTURE_1D_ARRAY) return {level_cell(flow, texture.texels, surface.level)};
  const Shape shape = shape_of(surface);
  const Cell cell = level_cell(flow, texture.texels, surface.level, surface.layer);
  const bool is_known = shape.extent.width > 0;
  if (point < kDepthPoint || content_of(shape.format) != Content::depth_and_stencil)
    return {cell, shape.extent, is_known};
  if (!surface.layer && has_layers(texture.target)) return {cell, shape.extent};
  return {flow.part(cell, {kAspectKey, point}), shape.extent, is_known};
}

void need_shape(Flow& flow, const Surface& surface) {
  const Texture& texture = *surface.texture;
  // Whether any other level can be used depends on the levels around it.
  const bool stands_alone = surface.level == 0 && texture.base_level == 0 && texture.are_levels_known;
  flow.needs(stands_alone ? level_cell(flow, texture.shapes, 0) : texture.shapes);
}

void read_texture(Flow& flow, const Texture& texture) {
  flow.reads(texture.all);
  if (texture.origin) flow.reads(texture.origin->all);
  read_buffer(flow, texture.buffer.get());
}

Extent extent_of(const Framebuffer& framebuffer) {
  std::optional<Extent> overlap;
  for (const Surface& surface : framebuffer.points) {
    if (!surface.texture) continue;
    Extent own = shape_of(surface).extent;
    if (!surface.layer && surface.texture->target == GL_TEXTURE_CUBE_MAP) own.depth = 6;
    const Extent other = overlap.value_or(own);
    overlap = {std::min(own.width, other.width), std::min(own.height, other.height), std::min(own.depth, other.depth)};
  }
  return overlap.value_or(Extent{});
}

void need_shapes(Flow& flow, const Framebuffer& framebuffer) {
  if (framebuffer.is_window) return;
  for (const Surface& surface : framebuffer.points)
    if (surface.texture) need_shape(flow, surface);
}

std::vector<std::size_t> points_of(const Framebuffer& framebuffer, int point) {
  if (point == kNoPoint || !framebuffer.points[std::max(point, 0)].texture) return {};
  if (point == kEitherPoint) return {0, 1};
  return {static_cast<std::size_t>(point)};
}

void read_framebuffer(Tracker& tracker, bool is_colour) {
  const Framebuffer& source = *tracker.context().read_framebuffer;
  Flow& flow = tracker.flow.reads(tracker.context().output_state);
  need_shapes(flow, source);
  for (const std::size_t point :
       is_colour ? points_of(source, source.read_point) : std::vector{kDepthPoint, kStencilPoint})
    if (source.points[point].texture) flow.reads(pixels_of(flow, source.points[point], point).cell);
}

void read_picture(Tracker& tracker, bool of_window) {
  const Context& context = tracker.context();
  const Framebuffer& shown = of_window ? *context.window_to_draw : *context.draw_framebuffer;
  Flow& flow = tracker.flow.reads(context.output_state);
  need_shapes(flow, shown);
  std::vector<std::size_t> points;
  for (const int drawn : shown.draw_points)
    if (points.empty()) points = points_of(shown, drawn);
  if (shown.is_window && points.empty()) points = {0};
  for (std::size_t point = 0; point < shown.points.size(); ++point) {
    // Without a draw buffer that is known to exist, the picture may be of any attachment.
    const bool is_shown =
        points.empty() || std::ranges::count(points, point) > 0 || shape_of(shown.points[points[0]]).extent.width == 0;
    if (is_shown && shown.points[point].texture) flow.reads(pixels_of(flow, shown.points[point], point).cell);
  }
}

Framebuffer& framebuffer_of(Tracker& tracker, const GlCall& call, std::string_view parameter, std::uint32_t target) {
  Context& context = tracker.context();
  const bool to_read = target == GL_READ_FRAMEBUFFER;
  if (!call.has(parameter)) return to_read ? *context.read_framebuffer : *context.draw_framebuffer;
  const std::uint64_t name = call.get(parameter);
  if (name == 0) return to_read ? *context.window_to_read : *context.window_to_draw;
  return *tracker.framebuffer(name);
}

void read_buffer(Flow& flow, const Buffer* buffer) {
  if (buffer != nullptr) flow.needs(buffer->storage).reads(buffer->bytes);
}

void need_buffer(Flow& flow, const Buffer* buffer) {
  if (buffer != nullptr) flow.needs(buffer->storage).needs(buffer->bytes);
}

void change_bytes(Flow& flow, Buffer* buffer) {
  if (buffer == nullptr) return;
  flow.needs(buffer->storage).changes(buffer->bytes);
  buffer->known_bytes.clear();
}

void end_mapping(Tracker& tracker, Buffer& buffer) {
  if (!buffer.mapped_at) return;
  const auto found = tracker.mapped.find(*buffer.mapped_at);
  buffer.mapped_at.reset();
  tracker.flow.must_run();
  if (found != tracker.mapped.end() && found->second.get() == &buffer) tracker.mapped.erase(found);
}

void need_vertex_arrays(Tracker& tracker) {
  const VertexArray& arrays = *tracker.context().vertex_array;
  tracker.flow.needs(arrays.state);
  for (const auto& [index, attribute] : arrays.attributes) need_buffer(tracker.flow, attribute.buffer.get());
  need_buffer(tracker.flow, arrays.elements.get());
}

void need_what_lists_capture(Tracker& tracker) {
  const Context& context = tracker.context();
  need_vertex_arrays(tracker);
  tracker.flow.needs(context.current_program);
  if (context.program) tracker.flow.needs(context.program->build);
  need_buffer(tracker.flow, tracker.bound_buffer(GL_PIXEL_UNPACK_BUFFER));
}

std::size_t count_of_bindings(const GlCall& call) {
  constexpr std::uint64_t kMostBindings = 1024;
  const auto count = static_cast<std::uint64_t>(call.get("count"));
  if (count > kMostBindings) throw Untrackable{"it binds more objects than a driver can"};
  return count;
}

TextureBinding& texture_binding(Tracker& tracker, std::uint32_t unit, std::uint32_t target) {
  Context& context = tracker.context();
  TextureBinding& binding = context.attributes.textures[{unit, target}];
  if (!binding.texture)
    binding = {tracker.flow.part(context.bindings, {kBindingKey, unit, target}), tracker.default_texture(target)};
  return binding;
}

}  // namespace retrace::plan
