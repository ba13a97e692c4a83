// Framebuffers and their attachments, and the calls that write to them without drawing: clears and blits.
#include <algorithm>

#include <utility>

#include "plan/access.hpp"

namespace retrace::plan {
namespace {

void bind_framebuffer(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  const Ref<Framebuffer> named = call[1] != 0 ? tracker.framebuffer(call[1]) : nullptr;
  if (call[0] != GL_READ_FRAMEBUFFER) set_selector(tracker, selector_of(GL_DRAW_FRAMEBUFFER));
  if (call[0] != GL_DRAW_FRAMEBUFFER) set_selector(tracker, selector_of(GL_READ_FRAMEBUFFER));
  if (call[0] != GL_READ_FRAMEBUFFER) context.draw_framebuffer = named ? named : context.window_to_draw;
  if (call[0] != GL_DRAW_FRAMEBUFFER) context.read_framebuffer = named ? named : context.window_to_read;
}

void bind_renderbuffer(Tracker& tracker, const GlCall& call) {
  set_selector(tracker, selector_of(GL_RENDERBUFFER));
  tracker.context().renderbuffer = tracker.renderbuffer(call[1]);
}

void define_renderbuffer(Tracker& tracker, const GlCall& call) {
  const Ref<Texture> renderbuffer =
      call.has("renderbuffer") ? tracker.renderbuffer(call[0]) : tracker.context().renderbuffer;
  if (!renderbuffer) throw Untrackable{"it names no renderbuffer"};
  Flow& flow = tracker.flow;
  tracker.runs_if_cautious();
  if (!call.has("renderbuffer")) need_selector(tracker, selector_of(GL_RENDERBUFFER));
  flow.replaces(renderbuffer->shapes).rely();
  tracker.goes_by_the_book() ? flow.hides(renderbuffer->texels) : flow.changes(renderbuffer->texels);
  renderbuffer->shape_of[{0, 0}] = {.extent = {call.get_int("width"), call.get_int("height")},
                                    .format = call.get("internalformat"),
                                    .has_samples = call.get("samples") > 0};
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
  tracker.flow.rely();
  Surface surface{
      call.has("texture") ? tracker.texture(call.get("texture")) : tracker.renderbuffer(call.get("renderbuffer")),
      call.get_int("level"), face_of(call.get("textarget"))};
  if (call.has("layer") || call.has("zoffset")) surface.layer = call.get_int("layer") + call.get_int("zoffset");
  const bool is_depth = attachment == GL_DEPTH_ATTACHMENT || attachment == GL_DEPTH_STENCIL_ATTACHMENT;
  const bool is_stencil = attachment == GL_STENCIL_ATTACHMENT || attachment == GL_DEPTH_STENCIL_ATTACHMENT;
  const auto attach_at = [&](std::size_t point) {
    framebuffer.points[point] = surface;
    configure(tracker, framebuffer.state, {kLayerKey, point});
  };
  if (is_depth) attach_at(kDepthPoint);
  if (is_stencil) attach_at(kStencilPoint);
  if (!is_depth && !is_stencil) attach_at(point_of(framebuffer, attachment));
}

void choose_draw_buffers(Tracker& tracker, const GlCall& call) {
  Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", GL_DRAW_FRAMEBUFFER);
  const Value& last = call.call[call.meaning.function->parameters.size() - 1];
  auto buffers = call.has("n") ? last.items() : std::span(&last, 1);
  buffers = buffers.first(std::min<std::size_t>(buffers.size(), call.get("n", 1)));
  if (buffers.size() > kColourPoints) throw Untrackable{"it names too many buffers"};
  configure(tracker, framebuffer.state, {kParameterKey, GL_DRAW_BUFFER});
  tracker.flow.rely();
  framebuffer.draw_points.clear();
  for (const Value& buffer : buffers) framebuffer.draw_points.push_back(point_of(framebuffer, buffer.integer()));
}

void choose_read_buffer(Tracker& tracker, const GlCall& call) {
  Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", GL_READ_FRAMEBUFFER);
  configure(tracker, framebuffer.state, {kParameterKey, GL_READ_BUFFER});
  tracker.flow.rely();
  framebuffer.read_point = point_of(framebuffer, call[call.meaning.function->parameters.size() - 1]);
}

const char* mask_obstacle(bool is_masked) { return is_masked ? "a write mask is set" : nullptr; }

/// A clear or a blit writes to one attachment. It ends the step. `obstacle` is null if the call itself asks for a new
/// value in all that the framebuffer reaches.
void overwrite(Tracker& tracker, const Framebuffer& framebuffer, std::size_t point, const char* obstacle) {
  const Context& context = tracker.context();
  const Attributes& attributes = context.attributes;
  Flow& flow = tracker.flow;
  const Surface& surface = framebuffer.points[point];
  if (!surface.texture) return flow.end_step();
  const Pixels pixels = pixels_of(flow, surface, point);
  Extent extent = pixels.extent;
  if (!surface.layer && surface.texture->target == GL_TEXTURE_CUBE_MAP) extent.depth = 6;

  Coverage coverage{.obstacle = obstacle};
  if ((attributes.switches & kScissorTest) != 0) {
    if (attributes.scissor && attributes.is_scissor_certain) coverage.area = *attributes.scissor & area_of(extent);
    if (!coverage.area && !(attributes.scissor && attributes.scissor->covers(extent)))
      coverage.obstacle = "the scissor test may be on";
  }
  if (context.condition || context.is_selecting) coverage.obstacle = "rendering is conditional";
  if ((attributes.switches & kDiscard) != 0) coverage.obstacle = "rasterizer discard is on";
  if (extent != extent_of(framebuffer)) coverage.obstacle = "another attachment is smaller";

  coverage.area ? flow.needs(context.output_state) : flow.reads(context.output_state);
  if (context.condition) flow.reads(context.condition->result);
  flow.costs(kRenderCost + (extent.width & 0xffff) * (extent.height & 0xffff));
  stand_in_bracket(tracker, kGroupKey);
  render_to(tracker, surface, pixels, coverage);
  flow.end_step();
}

void clear_buffers(Tracker& tracker, const Framebuffer& framebuffer, std::uint32_t mask,
                   std::optional<std::size_t> only_slot = {}) {
  const Attributes& attributes = tracker.context().attributes;
  need_shapes(tracker.flow, framebuffer);
  // The viewport of a clear may tell the size of the window.
  if (framebuffer.is_window && !tracker.is_cautious()) need_configured(tracker.flow, tracker.context().viewport);
  tracker.flow.end_step();
  // A desktop context's pbuffer may lack a back buffer. glClear then takes the front one, and glClearBuffer none.
  const bool may_be_ignored = only_slot && framebuffer.is_window && !tracker.context().is_es;
  for (std::size_t slot = 0; slot < framebuffer.draw_points.size() && (mask & GL_COLOR_BUFFER_BIT) != 0; ++slot) {
    if (only_slot.value_or(slot) != slot) continue;
    const int drawn = framebuffer.draw_points[slot];
    const char* const obstacle = drawn == kEitherPoint || may_be_ignored
                                     ? "drivers differ on which of the window's buffers it reaches"
                                     : mask_obstacle((attributes.masked_colours >> slot & 1) != 0);
    for (const std::size_t point : points_of(framebuffer, drawn)) overwrite(tracker, framebuffer, point, obstacle);
  }
  if ((mask & GL_DEPTH_BUFFER_BIT) != 0)
    overwrite(tracker, framebuffer, kDepthPoint, mask_obstacle(attributes.is_depth_masked));
  if ((mask & GL_STENCIL_BUFFER_BIT) != 0)
    overwrite(tracker, framebuffer, kStencilPoint, mask_obstacle(attributes.is_stencil_masked));
}

void clear(Tracker& tracker, const GlCall& call) {
  const Context& context = tracker.context();
  clear_buffers(tracker, framebuffer_of(tracker, call, "framebuffer", GL_DRAW_FRAMEBUFFER), call[0]);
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

std::vector<std::size_t> points_named(const Framebuffer& framebuffer, std::int64_t attachment) {
  std::vector<std::size_t> points;
  const bool is_both = attachment == GL_DEPTH_STENCIL_ATTACHMENT;
  if (is_both || attachment == GL_DEPTH_ATTACHMENT || attachment == GL_DEPTH) points.push_back(kDepthPoint);
  if (is_both || attachment == GL_STENCIL_ATTACHMENT || attachment == GL_STENCIL) points.push_back(kStencilPoint);
  // The window's colour is left alone, as the picture may be taken after the call.
  if (const std::uint64_t index = attachment - GL_COLOR_ATTACHMENT0; index < kColourPoints) points.push_back(index);
  std::erase_if(points, [&](std::size_t point) { return !framebuffer.points[point].texture; });
  return points;
}

/// Invalid pixels are undefined, but most drivers keep them.
void invalidate(Tracker& tracker, const GlCall& call) {
  const Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", call.get("target"));
  if (tracker.goes_by_the_book()) {
    for (const Value& attachment : call.has("width") ? std::span<const Value>() : call.value("attachments").items())
      for (const std::size_t point : points_named(framebuffer, attachment.integer())) {
        const Pixels pixels = pixels_of(tracker.flow, framebuffer.points[point], point);
        if (pixels.is_exact && pixels.extent == extent_of(framebuffer)) tracker.flow.hides(pixels.cell);
      }
    return;
  }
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

  // Only the first layer of a layered attachment is written. Write masks do not apply.
  const Extent reached = extent_of(target);
  const bool is_total =
      from.width > 0 && from.height > 0 && from.lies_in(extent_of(source)) && to.covers(reached) && reached.depth == 1;
  const auto copy = [&](const std::vector<std::size_t>& sources, std::size_t point, bool is_certain) {
    for (const std::size_t read : sources) flow.reads(pixels_of(flow, source.points[read], read).cell);
    overwrite(tracker, target, point,
              is_total && is_certain && !sources.empty() ? nullptr : "its rectangles do not cover both images");
  };
  const std::int64_t mask = call.get("mask");
  for (const int drawn : target.draw_points)
    for (const std::size_t point : points_of(target, (mask & GL_COLOR_BUFFER_BIT) != 0 ? drawn : kNoPoint))
      copy(points_of(source, source.read_point), point, drawn != kEitherPoint);
  if ((mask & GL_DEPTH_BUFFER_BIT) != 0 && source.points[kDepthPoint].texture) copy({kDepthPoint}, kDepthPoint, true);
  if ((mask & GL_STENCIL_BUFFER_BIT) != 0 && source.points[kStencilPoint].texture)
    copy({kStencilPoint}, kStencilPoint, true);
}

void set_framebuffer_parameter(Tracker& tracker, const GlCall& call) {
  Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", call.get("target"));
  configure(tracker, framebuffer.state, {kParameterKey, static_cast<std::uint64_t>(call.get("pname"))});
}

/// A trimmed trace keeps the last answer, by which a replay can tell that its driver refuses what the recording had.
void check_status(Tracker& tracker, const GlCall& call) {
  if (tracker.is_cautious()) return;
  Framebuffer& framebuffer = framebuffer_of(tracker, call, "framebuffer", call.get("target"));
  if (framebuffer.is_window) return;
  const std::optional<Cell> status = std::exchange(framebuffer.status, std::nullopt);  // No answer needs the last.
  need_shapes(tracker.flow, framebuffer);
  configure(tracker, framebuffer.status = status, {kQueryKey});
  tracker.flow.end_step();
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
    {"FramebufferParameteri NamedFramebufferParameteri", set_framebuffer_parameter},
    {"CheckFramebufferStatus CheckNamedFramebufferStatus", check_status},
    {"CheckNamedFramebufferStatusEXT", has_no_effect},
};

}  // namespace

std::span<const Rule> framebuffer_rules() { return kFramebufferRules; }

}  // namespace retrace::plan
