// Draws and dispatches: all that they can read and write through the bound programs.
#include "plan/access.hpp"
#include "plan/immediate_mode.hpp"
#include "plan/sampling.hpp"

namespace retrace::plan {
namespace {

/// Notes the programs in use, and returns what they reach together. `bound_units` then has all that they may sample.
ShaderAccess use_programs(Tracker& tracker, bool is_draw) {
  const Context& context = tracker.context();
  ShaderAccess reach;
  const auto use = [&](const Program& program) {
    tracker.flow.needs(program.all);
    reach |= program.reach;
    for (const auto& [place, units] : program.integer_uniforms) reach.bound_units |= units;
  };
  tracker.flow.needs(context.current_program);
  if (context.program) {
    use(*context.program);
  } else if (context.pipeline) {
    for (const auto& program : context.pipeline->programs) use(*program);
  }
  reach.bound_units.add(0);  // Where a sampler points until it is set.
  // The fixed function or an assembly program stands in for a missing stage.
  if (is_draw && !(context.program && context.program->has_both_stages)) {
    reach.samples = true;
    reach.bound_units.add_all();
  }
  return reach;
}

void touch_resources(Tracker& tracker, const ShaderAccess& reach) {
  const Context& context = tracker.context();
  Flow& flow = tracker.flow.reads(context.state).reads(context.current_values);
  if (!tracker.is_cautious()) flow.needs(context.state);
  if (context.values_of_frame) flow.reads(context.frame_calls);
  if (context.condition) flow.reads(context.condition->result);
  for (const auto& [place, query] : context.active_queries) flow.changes(query->result);
  if (reach.samples) {
    need_configured(flow, context.shared->samplers);
    const Program* const program = context.program.get();
    if (program != nullptr && program->samplers && program->has_both_stages) {
      read_samplers(tracker, *program);
    } else {
      for (const auto& [place, binding] : context.attributes.textures)
        if (reach.bound_units.has(place.first)) read_texture(flow, *binding.texture);
    }
    for (const auto& [target, texture] : context.shared->default_textures)
      if (!texture->shape_of.empty() || texture->buffer) read_texture(flow, *texture);
  }
  for (const auto& [place, buffer] : context.indexed_buffers) {
    const bool is_uniform = place.first == GL_UNIFORM_BUFFER;
    if (is_uniform || reach.reads_memory) read_buffer(flow, buffer.get());
    if (!is_uniform && reach.writes_memory) draw_to_buffer(tracker, buffer.get());
  }
  for (const auto& [unit, image] : context.images) {
    if (!image.texture || !reach.reads_memory) continue;
    read_texture(flow, *image.texture);
    if (!reach.writes_memory || !image.is_writable) continue;
    flow.changes(visible_cell(*image.texture));
    image.texture->is_drawn = true;
    draw_to_buffer(tracker, image.texture->buffer.get());
  }
}

/// Blending reads too, but only what it then changes, which is live before the draw whenever it is live after it.
void touch_framebuffer(Tracker& tracker, bool fetches, bool ignores_tests, const Coverage& coverage) {
  const Context& context = tracker.context();
  const Framebuffer& framebuffer = *context.draw_framebuffer;
  Flow& flow = tracker.flow.needs(context.depth_test).needs(context.stencil_test);
  if (coverage.area) flow.needs(context.state);
  need_shapes(flow, framebuffer);
  for (const int drawn : framebuffer.draw_points) {
    if (drawn == kNoPoint) continue;
    const std::size_t last = drawn == kEitherPoint ? 1 : drawn;
    for (std::size_t point = std::max(drawn, 0); point <= last; ++point) {
      if (!framebuffer.points[point].texture) continue;
      const Pixels pixels = pixels_of(flow, framebuffer.points[point]);
      render_to(tracker, framebuffer.points[point], pixels, coverage);
      // A shader that fetches from the framebuffer can carry one attachment's pixels anywhere.
      if (fetches) flow.reads(pixels.cell);
    }
  }
  const bool reaches_untested = ignores_tests || fetches || context.may_test_depth_bounds;
  for (const auto& [point, test] : {std::pair{kDepthPoint, kDepthTest}, {kStencilPoint, kStencilTest}}) {
    if (!framebuffer.points[point].texture || ((context.attributes.switches & test) == 0 && !reaches_untested))
      continue;
    const Surface& surface = framebuffer.points[point];
    const Pixels pixels = pixels_of(flow, surface, point);
    const bool is_masked = point == kDepthPoint && context.attributes.is_depth_masked && coverage.area;
    if (!is_masked)
      render_to(tracker, surface, pixels, {coverage.area, "a draw never counts as overwriting depth or stencil"});
    if (pixels.is_flat && coverage.area && !coverage.area->covers(pixels.extent))
      patches_of(surface, pixels).read(flow, *coverage.area);
    else
      flow.reads(pixels.cell);
  }
}

constexpr Coverage kAnywhere{.obstacle = "it is no draw of triangles from arrays"};

/// A few vertices without a depth test are taken to fill half of the viewport, and others a small part of it.
std::uint64_t cost_of_draw(const Context& context, std::uint64_t vertices) {
  const Area area = context.attributes.viewport.value_or(Area{});
  const bool is_large = vertices <= 6 && (context.attributes.switches & kDepthTest) == 0;
  const std::uint64_t pixels = (area.width & 0xffff) * (area.height & 0xffff) / (is_large ? 2 : 128);
  const Program* const program = context.program.get();
  return kRenderCost + vertices * (kVertexCost + (program != nullptr ? program->vertex_cost : 0)) +
         pixels * (program != nullptr ? program->pixel_cost : 2);
}

/// Markers and locks stay around the renders that stay.
void stand_in_brackets(Tracker& tracker) {
  const Context& context = tracker.context();
  if (context.brackets.empty()) return;
  stand_in_bracket(tracker, kGroupKey);
  stand_in_bracket(tracker, kLockKey);
  stand_in_bracket(tracker, kFeedbackKey, static_cast<std::uint64_t>(context.feedback->count));
  tracker.flow.end_step();
}

void draw(Tracker& tracker, bool ignores_tests = false, const Coverage& coverage = kAnywhere,
          std::uint64_t vertices = 100) {
  const ShaderAccess reach = use_programs(tracker, true);
  touch_resources(tracker, reach);
  touch_framebuffer(tracker, reach.fetches, ignores_tests, coverage);
  const Context& context = tracker.context();
  const Feedback& feedback = *context.feedback;
  if (feedback.is_active) {
    tracker.flow.reads(feedback.progress).changes(feedback.progress);
    for (const auto& [index, buffer] : feedback.buffers) draw_to_buffer(tracker, buffer.get());
  }
  tracker.flow.costs(cost_of_draw(context, vertices));
  tracker.flow.end_step();
  stand_in_brackets(tracker);
}

void draw_arrays(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  Flow& flow = tracker.flow;
  if (tracker.is_in_list()) {
    // It leaves its last vertex behind, for whichever arrays were on when it was compiled.
    if (!tracker.goes_by_the_book()) flow.must_run();
    return draw(tracker);
  }
  // Even a draw that only runs for the sake of its frame must not read past the ends of stale arrays.
  need_vertex_arrays(tracker);
  if (call.has("indirect")) {
    need_buffer(flow, tracker.bound_buffer(GL_DRAW_INDIRECT_BUFFER));
    need_buffer(flow, tracker.bound_buffer(GL_PARAMETER_BUFFER));
  }
  if (call.has("id")) flow.needs(tracker.feedback(call.get("id"))->count);
  const std::uint64_t vertices = (call.get_int("count") & 0xffffff) * (call.get_int("instancecount", 1) & 0xffff);
  draw(tracker, false, coverage_of(context, call), vertices);
}

void draw_shape(Tracker& tracker, const GlCall&) {
  immediate_mode::enter(tracker);
  draw(tracker);
}

void draw_pixels(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  Flow& flow = tracker.flow;
  const bool is_bitmap = call.name().starts_with("Bitmap");
  if (is_bitmap) flow.changes(context.raster_position).end_step();
  flow.reads(context.raster_position);
  if (!is_bitmap) flow.needs(context.raster_position);  // Where that is invalid, the call does nothing.
  read_buffer(flow, tracker.bound_buffer(GL_PIXEL_UNPACK_BUFFER));
  const bool is_copy = call.name() == "CopyPixels";
  const std::int64_t format = call.get(is_copy ? "type" : "format");
  if (is_copy) read_framebuffer(tracker, format == GL_COLOR);
  draw(tracker, is_copy ? format != GL_COLOR : format == GL_STENCIL_INDEX || format == GL_DEPTH_STENCIL);
}

void set_raster_position(Tracker& tracker, const GlCall&) {
  touch_resources(tracker, use_programs(tracker, true));
  tracker.sets(tracker.context().raster_position).rely();
}

void dispatch(Tracker& tracker, const GlCall& call) {
  if (call.has("indirect")) read_buffer(tracker.flow, tracker.bound_buffer(GL_DISPATCH_INDIRECT_BUFFER));
  touch_resources(tracker, use_programs(tracker, false));
  constexpr std::uint64_t kUsualGroup = 64;
  std::uint64_t invocations = kUsualGroup;
  for (const char* axis : {"num_groups_x", "num_groups_y", "num_groups_z"}) invocations *= call.get(axis, 1) & 0xfff;
  const Ref<Program>& program = tracker.context().program;
  tracker.flow.costs(kRenderCost + invocations * (program ? program->pixel_cost : 1));
  tracker.flow.end_step();
  stand_in_brackets(tracker);
}

constexpr Rule kRenderRules[] = {
    {"DrawArrays DrawElements DrawRangeElements", draw_arrays, ListMode::compiled},
    {"DrawArraysInstanced* DrawArraysIndirect DrawElementsInstanced* DrawElementsIndirect DrawElementsBaseVertex "
     "DrawRangeElementsBaseVertex MultiDrawArrays MultiDrawElements MultiDrawElementsBaseVertex MultiDraw*sIndirect "
     "MultiDraw*sIndirectCount DrawTransformFeedback*",
     draw_arrays, ListMode::unsure},
    {"Rect[dfis] Rect[dfis]v EvalMesh? DrawTex[fisx]*OES", draw_shape, ListMode::compiled},
    {"Bitmap DrawPixels CopyPixels", draw_pixels, ListMode::compiled},
    {"RasterPos* WindowPos*", set_raster_position, ListMode::compiled},
    {"DispatchCompute*", dispatch, ListMode::unsure},
};

}  // namespace

void draw_immediate(Tracker& tracker) { draw(tracker); }

std::span<const Rule> render_rules() { return kRenderRules; }

}  // namespace retrace::plan
