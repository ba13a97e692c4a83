// Framebuffers and their attachments, and the calls that write to them without drawing: clears and blits.
#include <algorithm>

#include "plan/access.hpp"

namespace retrace::plan {
namespace {

void bind_framebuffer(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  const Ref<Framebuffer> named = call[1] != 0 ? tracker.framebuffer(call[1]) : nullptr;
  tracker.must_succeed();
  if (call[0] != GL_READ_FRAMEBUFFER) context.draw_framebuffer = named ? named : context.window_to_draw;
  if (call[0] != GL_DRAW_FRAMEBUFFER) context.read_framebuffer = named ? named : context.window_to_read;
}

void bind_renderbuffer(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  tracker.context().renderbuffer = tracker.renderbuffer(call[1]);
}

void define_renderbuffer(Tracker& tracker, const GlCall& call) {
  const Ref<Texture> renderbuffer =
      call.has("renderbuffer") ? tracker.renderbuffer(call[0]) : tracker.context().renderbuffer;
  if (!renderbuffer) throw Untrackable{"it names no renderbuffer"};
  tracker.must_succeed();
  renderbuffer->shape_of[{0, 0}] = {{call.get_int("width"), call.get_int("height")}, call.get("internalformat")};
}

int point_of(const Framebuffer& framebuffer, std::int64_t buffer) {
  if (buffer == GL_NONE) return kNoPoint;
  if (framebuffer.is_window) return buffer == GL_BACK || buffer == GL_BACK_LEFT ? 0 : kEitherPoint;
  const std::int64_t index = buffer - GL_COLOR_ATTACHMENT0;
  if (index < 0 || index >= static_cast<std::int64_t>(kColourPoints))
    throw Untrackable{"it names no colour attachment"};
  return static_cast<int>(index);
}

void attach(Tracker& tracker, const GlCall& call) {
  Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", call.get("target"));
  const std::int64_t attachment = call.get("attachment");
  if (framebuffer.is_window || attachment == GL_NONE)
    throw Untrackable{"it names no attachment of a framebuffer object"};
  tracker.must_succeed();
  Surface surface{
      call.has("texture") ? tracker.texture(call.get("texture")) : tracker.renderbuffer(call.get("renderbuffer")),
      call.get_int("level"), face_of(call.get("textarget"))};
  if (call.has("layer") || call.has("zoffset")) surface.layer = call.get_int("layer") + call.get_int("zoffset");
  const bool is_depth = attachment == GL_DEPTH_ATTACHMENT || attachment == GL_DEPTH_STENCIL_ATTACHMENT;
  const bool is_stencil = attachment == GL_STENCIL_ATTACHMENT || attachment == GL_DEPTH_STENCIL_ATTACHMENT;
  if (is_depth) framebuffer.points[kDepthPoint] = surface;
  if (is_stencil) framebuffer.points[kStencilPoint] = surface;
  if (!is_depth && !is_stencil) framebuffer.points[point_of(framebuffer, attachment)] = surface;
}

void choose_draw_buffers(Tracker& tracker, const GlCall& call) {
  Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", GL_DRAW_FRAMEBUFFER);
  const Value& last = call.call[call.meaning.function->parameters.size() - 1];
  auto buffers = call.has("n") ? last.items() : std::span(&last, 1);
  buffers = buffers.first(std::min<std::size_t>(buffers.size(), call.get("n", 1)));
  if (buffers.size() > kColourPoints) throw Untrackable{"it names too many buffers"};
  tracker.must_succeed();
  framebuffer.draw_points.clear();
  for (const Value& buffer : buffers) framebuffer.draw_points.push_back(point_of(framebuffer, buffer.integer()));
}

void choose_read_buffer(Tracker& tracker, const GlCall& call) {
  Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", GL_READ_FRAMEBUFFER);
  tracker.must_succeed();
  framebuffer.read_point = point_of(framebuffer, call[call.meaning.function->parameters.size() - 1]);
}

/// Whether a clear or a blit is sure to reach every pixel of the framebuffer.
bool is_unhindered(const Context& context, const Extent& extent) {
  const Attributes& attributes = context.attributes;
  return !context.condition && !context.is_selecting && (attributes.switches & kDiscard) == 0 &&
         ((attributes.switches & kScissorTest) == 0 || (attributes.scissor && attributes.scissor->covers(extent)));
}

/// Writes to one attachment, and ends the step. `is_total`: it gives a new value to all that the framebuffer reaches.
void overwrite(Tracker& tracker, const Framebuffer& framebuffer, std::size_t point, bool is_total) {
  const Context& context = tracker.context();
  Flow& flow = tracker.flow;
  const Surface& surface = framebuffer.points[point];
  if (!surface.texture) return flow.end_step();
  const Pixels pixels = pixels_of(flow, surface, point);
  Extent extent = pixels.extent;
  if (!surface.layer && surface.texture->target == GL_TEXTURE_CUBE_MAP) extent.depth = 6;
  flow.reads(context.output_state);
  if (context.condition) flow.reads(context.condition->result);
  if (is_total && pixels.is_exact && extent == extent_of(framebuffer) && is_unhindered(context, extent))
    flow.replaces(pixels.cell).rely();
  else
    flow.changes(pixels.cell);
  flow.end_step();
}

void clear_buffers(Tracker& tracker, const Framebuffer& framebuffer, std::uint32_t mask,
                   std::optional<std::size_t> only_slot = {}) {
  const Attributes& attributes = tracker.context().attributes;
  need_shapes(tracker.flow, framebuffer);
  tracker.flow.end_step();
  // A desktop context's pbuffer may lack a back buffer. glClear then takes the front one, and glClearBuffer none.
  const bool may_be_ignored = only_slot && framebuffer.is_window && !tracker.context().is_es;
  for (std::size_t slot = 0; slot < framebuffer.draw_points.size() && (mask & GL_COLOR_BUFFER_BIT) != 0; ++slot) {
    if (only_slot.value_or(slot) != slot) continue;
    const int drawn = framebuffer.draw_points[slot];
    const bool is_total = drawn != kEitherPoint && !may_be_ignored && (attributes.masked_colours >> slot & 1) == 0;
    for (const std::size_t point : points_of(framebuffer, drawn)) overwrite(tracker, framebuffer, point, is_total);
  }
  if ((mask & GL_DEPTH_BUFFER_BIT) != 0) overwrite(tracker, framebuffer, kDepthPoint, !attributes.is_depth_masked);
  if ((mask & GL_STENCIL_BUFFER_BIT) != 0)
    overwrite(tracker, framebuffer, kStencilPoint, !attributes.is_stencil_masked);
}

void clear(Tracker& tracker, const GlCall& call) {
  const Context& context = tracker.context();
  clear_buffers(tracker, *context.draw_framebuffer, call[0]);
  if ((call[0] & GL_ACCUM_BUFFER_BIT) != 0) tracker.flow.reads(context.output_state).changes(context.accumulation);
}

void clear_buffer(Tracker& tracker, const GlCall& call) {
  const std::int64_t buffer = call.get("buffer");
  const std::uint32_t mask = buffer == GL_COLOR     ? GL_COLOR_BUFFER_BIT
                             : buffer == GL_DEPTH   ? GL_DEPTH_BUFFER_BIT
                             : buffer == GL_STENCIL ? GL_STENCIL_BUFFER_BIT
                                                    : GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT;
  clear_buffers(tracker, framebuffer_of(tracker, call, "framebuffer", GL_DRAW_FRAMEBUFFER), mask,
                call.get("drawbuffer"));
}

/// Invalid pixels are undefined, but most drivers keep them.
void invalidate(Tracker& tracker, const GlCall& call) {
  const Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", call.get("target"));
  need_shapes(tracker.flow, framebuffer);
  for (std::size_t point = 0; point < framebuffer.points.size(); ++point)
    if (framebuffer.points[point].texture)
      tracker.flow.changes(pixels_of(tracker.flow, framebuffer.points[point], point).cell);
}

void blit(Tracker& tracker, const GlCall& call) {
  Flow& flow = tracker.flow;
  const Framebuffer& source = framebuffer_of(tracker, call, "readFramebuffer", GL_READ_FRAMEBUFFER);
  const Framebuffer& target = framebuffer_of(tracker, call, "drawFramebuffer", GL_DRAW_FRAMEBUFFER);
  const auto area_at = [&](std::size_t first) {
    const auto edge = [&](std::size_t index) { return std::int64_t{static_cast<std::int32_t>(call[first + index])}; };
    return Area{std::min(edge(0), edge(2)), std::min(edge(1), edge(3)), std::abs(edge(2) - edge(0)),
                std::abs(edge(3) - edge(1))};
  };
  const Area from = area_at(call.meaning.function->index_of("srcX0"));
  const Area to = area_at(call.meaning.function->index_of("dstX0"));
  need_shapes(flow, source);
  need_shapes(flow, target);
  flow.end_step();

  // Only the first layer of a layered attachment is written.
  const Extent reached = extent_of(target);
  const bool is_total =
      from.width > 0 && from.height > 0 && from.lies_in(extent_of(source)) && to.covers(reached) && reached.depth == 1;
  const auto copy = [&](const std::vector<std::size_t>& sources, std::size_t point, bool is_certain) {
    for (const std::size_t read : sources) flow.reads(pixels_of(flow, source.points[read], read).cell);
    overwrite(tracker, target, point, is_total && is_certain && !sources.empty());
  };
  const std::int64_t mask = call.get("mask");
  const Attributes& attributes = tracker.context().attributes;
  for (const int drawn : target.draw_points)
    for (const std::size_t point : points_of(target, (mask & GL_COLOR_BUFFER_BIT) != 0 ? drawn : kNoPoint))
      copy(points_of(source, source.read_point), point, drawn != kEitherPoint && attributes.masked_colours == 0);
  if ((mask & GL_DEPTH_BUFFER_BIT) != 0 && source.points[kDepthPoint].texture)
    copy({kDepthPoint}, kDepthPoint, !attributes.is_depth_masked);
  if ((mask & GL_STENCIL_BUFFER_BIT) != 0 && source.points[kStencilPoint].texture)
    copy({kStencilPoint}, kStencilPoint, !attributes.is_stencil_masked);
}

constexpr Rule kFramebufferRules[] = {
    {"BindFramebuffer", bind_framebuffer},
    {"BindRenderbuffer", bind_renderbuffer},
    {"RenderbufferStorage RenderbufferStorageMultisample RenderbufferStorageMultisampleEXT NamedRenderbufferStorage "
     "NamedRenderbufferStorageMultisample",
     define_renderbuffer},
    {"FramebufferTexture FramebufferTexture?D FramebufferTextureLayer FramebufferRenderbuffer NamedFramebufferTexture "
     "NamedFramebufferTextureLayer NamedFramebufferRenderbuffer FramebufferTexture2DMultisampleEXT",
     attach},
    {"DrawBuffer DrawBuffers NamedFramebufferDrawBuffer NamedFramebufferDrawBuffers", choose_draw_buffers,
     ListMode::unsure},
    {"ReadBuffer NamedFramebufferReadBuffer", choose_read_buffer, ListMode::unsure},
    {"Clear", clear, ListMode::compiled},
    {"ClearBuffer*v ClearBufferfi ClearNamedFramebuffer*", clear_buffer, ListMode::unsure},
    {"Invalidate*Framebuffer InvalidateNamedFramebuffer*Data DiscardFramebufferEXT", invalidate, ListMode::unsure},
    {"BlitFramebuffer BlitNamedFramebuffer", blit, ListMode::unsure},
    {"FramebufferParameteri NamedFramebufferParameteri", always_run},
    {"CheckFramebufferStatus CheckNamedFramebufferStatus*", has_no_effect},
};

}  // namespace

std::span<const Rule> framebuffer_rules() { return kFramebufferRules; }

}  // namespace retrace::plan
