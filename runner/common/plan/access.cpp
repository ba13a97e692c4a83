#include "plan/access.hpp"

#include <array>
#include <utility>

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
    return {cell, shape.extent, is_known,
            is_known && (surface.layer || !has_layers(texture.target)) &&
                content_of(shape.format) != Content::depth_and_stencil};
  if (!surface.layer && has_layers(texture.target)) return {cell, shape.extent};
  return {flow.part(cell, {kAspectKey, point}), shape.extent, is_known, is_known};
}

Patches& patches_of(const Surface& surface, const Pixels& pixels) {
  return surface.texture->patches.try_emplace(pixels.cell, pixels.cell).first->second;
}

void render_to(Tracker& tracker, const Surface& surface, const Pixels& pixels, const Coverage& coverage) {
  Flow& flow = tracker.flow;
  Texture& texture = *surface.texture;
  const bool is_whole = !coverage.area || coverage.area->covers(pixels.extent);
  const bool replaces = coverage.obstacle == nullptr && (is_whole ? pixels.is_exact : pixels.is_flat);
  if (is_whole || !pixels.is_flat) {
    replaces ? flow.replaces(pixels.cell) : flow.changes(pixels.cell);
  } else if (replaces) {
    patches_of(surface, pixels).replace(flow, *coverage.area);
  } else {
    patches_of(surface, pixels).change(flow, *coverage.area);
  }
  if (replaces) flow.rely();

  texture.is_drawn = true;
  auto& [frame, levels] = texture.rendered;
  if (std::exchange(frame, tracker.frame) != tracker.frame) levels = 0;
  const std::uint32_t level = 1U << (surface.level & 31);
  if ((std::exchange(levels, levels | level) & level) != 0) return;
  tracker.drawn_shapes[texture.all] = shape_of({surface.texture});
  if (replaces && is_whole) return;
  const char* const obstacle = !is_whole                      ? "it reaches only a part of it"
                               : coverage.obstacle != nullptr ? coverage.obstacle
                                                              : "the size of the image is not known";
  tracker.partial_renders[texture.all] = {flow.position(), obstacle};
}

void need_shape(Flow& flow, const Surface& surface) {
  const Texture& texture = *surface.texture;
  // Whether any other level can be used depends on the levels around it.
  const bool stands_alone = surface.level == 0 && texture.base_level == 0 && texture.are_levels_known;
  need_configured(flow, texture.parameters);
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
  need_configured(flow, framebuffer.state);
  need_configured(flow, framebuffer.status);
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
  need_selector(tracker, selector_of(GL_READ_FRAMEBUFFER));
  need_shapes(flow, source);
  for (const std::size_t point :
       is_colour ? points_of(source, source.read_point) : std::vector{kDepthPoint, kStencilPoint})
    if (source.points[point].texture) flow.reads(pixels_of(flow, source.points[point], point).cell);
}

void read_picture(Tracker& tracker, bool of_window) {
  const Context& context = tracker.context();
  const Framebuffer& shown = of_window ? *context.window_to_draw : *context.draw_framebuffer;
  Flow& flow = tracker.flow.reads(context.output_state);
  need_selector(tracker, selector_of(GL_DRAW_FRAMEBUFFER));
  need_shapes(flow, shown);
  std::vector<std::size_t> points;
  for (const int drawn : shown.draw_points)
    if (points.empty()) points = points_of(shown, drawn);
  if (shown.is_window && points.empty()) points = points_of(shown, 0);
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
  if (!call.has(parameter)) {
    need_selector(tracker, selector_of(to_read ? GL_READ_FRAMEBUFFER : GL_DRAW_FRAMEBUFFER));
    return to_read ? *context.read_framebuffer : *context.draw_framebuffer;
  }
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

void draw_to_buffer(Tracker& tracker, Buffer* buffer) {
  change_bytes(tracker.flow, buffer);
  if (buffer == nullptr) return;
  buffer->is_drawn = true;
  tracker.drawn_shapes[buffer->bytes] = {.extent = {buffer->size, 0}};
}

void upload_bytes(Tracker& tracker, Buffer& buffer, std::uint64_t offset, std::uint64_t size, std::size_t argument,
                  bool defines_storage) {
  buffer.known_bytes.clear();
  if (!defines_storage) tracker.flow.needs(buffer.storage);
  tracker.flow.rely();
  const Cell cell = buffer.ranges.replace(tracker.flow, buffer.bytes, offset, size);
  const Area area{static_cast<std::int64_t>(offset), 0, static_cast<std::int64_t>(size), 1};
  const Upload upload{.whole = buffer.bytes,
                      .argument = static_cast<std::uint8_t>(argument),
                      .defines_storage = defines_storage,
                      .is_packed = true};
  note_upload(tracker, upload, area, cell, size);
}

void note_upload(Tracker& tracker, Upload upload, const Area& area, Cell cell, std::size_t bytes) {
  constexpr std::size_t kSmallest = 256;
  constexpr std::size_t kMostUploads = 1'000'000;
  tracker.flow.costs(bytes / 4 + 1);
  if (tracker.is_cautious() || bytes < kSmallest || tracker.uploads.size() == kMostUploads) return;
  const auto is_small = [](std::int64_t number) { return number >= 0 && number <= INT32_MAX; };
  if (!std::ranges::all_of(std::array{area.x, area.y, area.width, area.height}, is_small)) return;
  upload.position = tracker.flow.position();
  std::ranges::copy(std::array{area.x, area.y, area.width, area.height}, upload.area.begin());
  tracker.uploads.push_back(upload);
  tracker.flow.watch(cell);
}

void end_mapping(Tracker& tracker, Buffer& buffer) {
  if (!buffer.mapped_at) return;
  const auto found = tracker.mapped.find(*buffer.mapped_at);
  buffer.mapped_at.reset();
  tracker.is_cautious() ? tracker.flow.must_run() : tracker.flow.follows(buffer.mapped_by);
  if (found != tracker.mapped.end() && found->second.get() == &buffer) tracker.mapped.erase(found);
}

void bind_elements(Tracker& tracker, VertexArray& vertex_array, std::uint64_t buffer) {
  vertex_array.elements = tracker.buffer(buffer);
  if (tracker.is_cautious()) return tracker.must_succeed();
  tracker.flow.replaces(tracker.flow.part(vertex_array.state, selector_of(GL_ELEMENT_ARRAY_BUFFER)));
}

void need_vertex_arrays(Tracker& tracker) {
  const VertexArray& arrays = *tracker.context().vertex_array;
  need_selector(tracker, {kVertexArrayKey});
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
