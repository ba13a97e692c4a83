// The plain state of a context. Each function and key has a cell of its own, even where two functions set the same
// state: a call is then left out only for a later one that overwrites exactly what it set.
#include <algorithm>
#include <utility>

#include "plan/access.hpp"

namespace retrace::plan {
namespace {

void set_state(Tracker& tracker, const GlCall& call) {
  tracker.sets(tracker.flow.part(tracker.context().output_state, call.key())).rely();
}

/// For state that only draws depend on.
void set_draw_state(Tracker& tracker, const GlCall& call) {
  tracker.sets(tracker.flow.part(tracker.context().state, call.key())).rely();
}

void set_in_eye_space(Tracker& tracker, const GlCall& call) {
  tracker.flow.reads(matrix_cell(tracker, GL_MODELVIEW));
  set_draw_state(tracker, call);
}

void set_unit_state(Tracker& tracker, const GlCall& call) {
  const Context& context = tracker.context();
  Key key = call.key();
  key.second |= std::uint64_t{context.attributes.active_unit} << 32;
  tracker.flow.needs(context.active_unit);
  tracker.biases_levels |= biases_levels(call[1]);
  if (call.name().starts_with("TexGen")) tracker.flow.reads(matrix_cell(tracker, GL_MODELVIEW));
  tracker.sets(tracker.flow.part(context.state, key)).rely();
}

bool is_among(std::int64_t value, std::initializer_list<std::int64_t> list) {
  return std::ranges::count(list, value) > 0;
}

/// Whether a triangle colours the same pixels with this switch on.
bool keeps_fragments(std::int64_t capability) {
  return belongs_to_unit(capability) || (capability >= GL_LIGHT0 && capability <= GL_LIGHT7) ||
         is_among(capability,
                  {GL_LIGHTING, GL_DITHER, GL_MULTISAMPLE, GL_DEBUG_OUTPUT, GL_DEBUG_OUTPUT_SYNCHRONOUS, GL_FOG,
                   GL_NORMALIZE, GL_POLYGON_OFFSET_FILL, GL_PROGRAM_POINT_SIZE, GL_LINE_SMOOTH, GL_DEPTH_CLAMP,
                   GL_TEXTURE_CUBE_MAP_SEAMLESS, GL_FRAMEBUFFER_SRGB, GL_PRIMITIVE_RESTART_FIXED_INDEX});
}

/// glPopAttrib may switch it on again.
void note_oddity(Context& context, std::int64_t oddity, bool is_on) {
  if (is_on)
    context.odd_rasterisation.insert(oddity);
  else if (context.attribute_stack.empty())
    context.odd_rasterisation.erase(oddity);
}

/// An invalid switch fails alike each time, so the plan need not rely on these.
void set_switch(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  const std::int64_t capability = call[0];
  const bool is_on = call.meaning.function->name[2] == 'E';
  const bool is_indexed = call.meaning.rule->key_arguments == 2;
  Key key = call.key();
  if (is_indexed) key.second += 1;
  if (belongs_to_unit(capability) && !is_indexed) {
    key.second = std::uint64_t{context.attributes.active_unit} << 32;
    tracker.flow.needs(context.active_unit);
  }
  const auto* const known = std::ranges::find(kCapabilities, capability, &CapabilityFacts::capability);
  if (known == std::end(kCapabilities)) {
    if (!keeps_fragments(capability)) note_oddity(context, capability, is_on || is_indexed);
    if (capability >= GL_VERTEX_ARRAY && capability <= GL_EDGE_FLAG_ARRAY) need_selectors(tracker);
    context.may_test_depth_bounds |= capability == GL_DEPTH_BOUNDS_TEST_EXT;
    // Some drivers switch arrays this way, and vendors have switches of a texture unit of their own.
    if (!keeps_fragments(capability) && capability >= GL_VERTEX_ARRAY &&
        !is_among(capability, {GL_POINT_SPRITE, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_PRIMITIVE_RESTART}))
      tracker.flow.needs(context.active_unit).must_run();
  } else {
    if (known->bit == kColourMaterial && is_indexed) throw Untrackable{"this switch has no index"};
    if (known->bit == kColourMaterial && !is_on) settle_colour_material(tracker);
    if (known->bit == kScissorTest) context.attributes.is_scissor_certain = !is_indexed;
    if (is_on)
      context.attributes.switches |= known->bit;
    else if (!is_indexed)
      context.attributes.switches &= ~known->bit;
    if (known->bit == kColourMaterial && is_on) settle_colour_material(tracker);
  }
  tracker.sets(tracker.flow.part(context.output_state, key));
}

void set_colour_mask(Tracker& tracker, const GlCall& call) {
  const std::size_t first = call.meaning.rule->key_arguments;
  const std::uint32_t slots = first == 0 ? ~0U : call[0] >= 0 && call[0] < 32 ? 1U << call[0] : 0;
  const auto is_set = [&](std::size_t channel) { return static_cast<GLboolean>(call[first + channel]) != 0; };
  std::uint32_t& masked = tracker.context().attributes.masked_colours;
  masked = is_set(0) && is_set(1) && is_set(2) && is_set(3) ? masked & ~slots : masked | slots;
  set_state(tracker, call);
}

void set_depth_mask(Tracker& tracker, const GlCall& call) {
  tracker.context().attributes.is_depth_masked = static_cast<GLboolean>(call[0]) == 0;
  set_state(tracker, call);
}

/// Clears go by the mask of the front.
void set_stencil_mask(Tracker& tracker, const GlCall& call) {
  if (call.get("face") != GL_BACK) tracker.context().attributes.is_stencil_masked = (call.get("mask") & 0xff) != 0xff;
  set_state(tracker, call);
}

Area area_in(const GlCall& call) {
  return {call.get_int("x"), call.get_int("y"), call.get_int("width"), call.get_int("height")};
}

void set_scissor(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  // Until the first of these, the replayer makes the box follow the window.
  if (!std::exchange(context.scissor_was_set, true)) tracker.flow.must_run();
  if (call.name() == "Scissor") {
    context.attributes.scissor = area_in(call);
    return set_state(tracker, call);
  }
  context.attributes.scissor.reset();
  tracker.flow.must_run();
}

void set_viewport(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  const Area area = area_in(call);
  context.attributes.viewport = area;
  context.viewport = tracker.flow.part(context.state, call.key());
  tracker.sets(*context.viewport).rely();
  if (tracker.is_cautious()) return;
  // In eglretrace, a viewport that is set while the window is bound makes that grow.
  need_selector(tracker, selector_of(GL_DRAW_FRAMEBUFFER));
  if (!context.draw_framebuffer->is_window || !context.drawable) return;
  Extent& largest = context.drawable->largest_viewport;
  const Extent grown{std::max(largest.width, area.x + area.width), std::max(largest.height, area.y + area.height)};
  if (std::exchange(largest, grown) == grown) return;
  tracker.flow.must_run();
  context.drawable->has_grown = true;
}

void set_viewports(Tracker& tracker, const GlCall&) {
  tracker.context().attributes.viewport.reset();
  need_selector(tracker, selector_of(GL_DRAW_FRAMEBUFFER));
  tracker.flow.must_run();
}

void set_polygon_state(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  const std::string_view name = call.name();
  if (name == "CullFace") context.attributes.culls_only_back = call[0] == GL_BACK;
  if (name == "FrontFace") context.attributes.is_front_clockwise = call[0] == GL_CW;
  if (name == "ClipControl") note_oddity(context, GL_CLIP_ORIGIN, true);
  if (name == "PolygonMode" && (call[1] != GL_FILL || call[0] == GL_FRONT_AND_BACK))
    note_oddity(context, GL_POLYGON_MODE, call[1] != GL_FILL);
  set_draw_state(tracker, call);
}

void set_render_mode(Tracker& tracker, const GlCall& call) {
  tracker.must_succeed();
  tracker.context().is_selecting = call[0] != GL_RENDER;
}

/// These may take their values from a buffer.
void unpack_state(Tracker& tracker, const GlCall&) {
  tracker.flow.must_run();
  need_buffer(tracker.flow, tracker.bound_buffer(GL_PIXEL_UNPACK_BUFFER));
}

void set_pixel_store(Tracker& tracker, const GlCall& call) {
  tracker.context().pixel_store[call[0]] = call[1];
  if (tracker.is_cautious()) return tracker.flow.must_run();
  set_selector(tracker, {kPixelStoreKey}, Key{kParameterKey, static_cast<std::uint64_t>(call[0])});
}

/// Uploads and mipmaps depend on hints, as draws do.
void set_hint(Tracker& tracker, const GlCall& call) {
  if (tracker.is_cautious() || !tracker.context().attribute_stack.empty()) {
    need_selector(tracker, {kHintKey});
    return tracker.flow.must_run();
  }
  set_selector(tracker, {kHintKey}, Key{kParameterKey, static_cast<std::uint64_t>(call[0])});
}

constexpr Rule kStateRules[] = {
    {"Enable Disable", set_switch, ListMode::compiled, 1, kSwitchFamily},
    {"Enablei Disablei", set_switch, ListMode::unsure, 2, kSwitchFamily},
    {"ColorMask", set_colour_mask, ListMode::compiled},
    {"ColorMaski", set_colour_mask, ListMode::unsure, 1},
    {"DepthMask", set_depth_mask, ListMode::compiled},
    {"StencilMask", set_stencil_mask, ListMode::compiled},
    {"StencilMaskSeparate", set_stencil_mask, ListMode::compiled, 1},
    {"Scissor ScissorIndexed* ScissorArrayv", set_scissor, ListMode::unsure},
    {"Viewport", set_viewport, ListMode::unsure},
    {"ViewportIndexed* ViewportArrayv", set_viewports, ListMode::unsure},
    {"CullFace FrontFace ClipControl", set_polygon_state, ListMode::compiled},
    {"PolygonMode", set_polygon_state, ListMode::compiled, 1},
    {"RenderMode", set_render_mode},
    {"ClearColor ClearColorx ClearDepth* ClearStencil ClearAccum ClearIndex IndexMask PixelZoom", set_state,
     ListMode::compiled},
    {"BlendFunc BlendFuncSeparate BlendEquation BlendEquationSeparate BlendColor DepthFunc DepthRange DepthRange[fx] "
     "StencilFunc StencilOp AlphaFunc AlphaFuncx LogicOp LineWidth* LineStipple PointSize PointSizex PolygonOffset* "
     "SampleCoverage* MinSampleShading DepthBoundsEXT ShadeModel ProvokingVertex",
     set_draw_state, ListMode::compiled},
    {"StencilFuncSeparate StencilOpSeparate Fog[fix] Fog[fix]v PointParameter[fix] PointParameter[fix]v",
     set_draw_state, ListMode::compiled, 1},
    {"BlendFunci BlendFuncSeparatei BlendEquationi BlendEquationSeparatei SampleMaski PatchParameter* "
     "DepthRangeIndexed",
     set_draw_state, ListMode::unsure, 1},
    {"LightModel[fix] LightModel[fix]v", set_draw_state, ListMode::compiled, 1},
    {"Light[fix] Light[fix]v", set_in_eye_space, ListMode::compiled, 2},
    {"ClipPlane*", set_in_eye_space, ListMode::compiled, 1},
    {"TexEnv* TexGen*", set_unit_state, ListMode::compiled, 2},
    {"PolygonStipple PixelMap*", unpack_state, ListMode::compiled},
    {"Hint", set_hint, ListMode::compiled},
    {"PixelTransfer[fi] Map[12][df] MapGrid[12][df] InitNames LoadName PushName PopName PassThrough", always_run,
     ListMode::compiled},
    {"PixelStore[fi]", set_pixel_store},
    {"SelectBuffer FeedbackBuffer", always_run},
    {"PrimitiveRestartIndex ClampColor DepthRangeArrayv PrimitiveBoundingBox*", always_run, ListMode::unsure},
};

}  // namespace

std::span<const Rule> state_rules() { return kStateRules; }

}  // namespace retrace::plan
