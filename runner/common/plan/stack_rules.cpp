// The stacks of the fixed function: matrices, attributes and client attributes.
#include "plan/access.hpp"

namespace retrace::plan {
namespace {

constexpr std::size_t kDeepestAttributeStack = 16;

std::uint64_t stack_of(const Context& context, std::uint32_t mode) {
  return std::uint64_t{mode == GL_TEXTURE ? context.attributes.active_unit : 0} << 32 | mode;
}

Cell current_matrix(Tracker& tracker) {
  const Context& context = tracker.context();
  tracker.flow.needs(context.matrix_mode);
  if (context.attributes.matrix_mode == GL_TEXTURE) tracker.flow.needs(context.active_unit);
  return matrix_cell(tracker, context.attributes.matrix_mode);
}

void choose_matrix(Tracker& tracker, const GlCall& call) {
  if (call[0] != GL_MODELVIEW && call[0] != GL_PROJECTION && call[0] != GL_TEXTURE) tracker.flow.must_run();
  tracker.context().attributes.matrix_mode = call[0];
  tracker.sets(tracker.context().matrix_mode).rely();
}

void load_matrix(Tracker& tracker, const GlCall&) { tracker.flow.replaces(current_matrix(tracker)).rely(); }

void multiply_matrix(Tracker& tracker, const GlCall&) { tracker.flow.changes(current_matrix(tracker)); }

/// Within a display list, pushes and pops that come in pairs do not make it run.
void move_matrix_stack(Tracker& tracker, int step) {
  Context& context = tracker.context();
  const std::uint64_t stack = stack_of(context, context.attributes.matrix_mode);
  const int depth = context.matrix_depths[stack] += step;
  if (depth < 0) throw Untrackable{"it pops an empty stack"};
  if (depth == 0) context.matrix_depths.erase(stack);
  const int sure_depth = context.attributes.matrix_mode == GL_MODELVIEW ? 16 : 2;
  tracker.flow.rely();
  if (tracker.list_depth == 0) tracker.runs_if_cautious();
  if (depth >= sure_depth && !tracker.goes_by_the_book()) tracker.flow.must_run();
  step > 0 ? open_bracket(tracker, kMatrixKey, stack) : close_bracket(tracker, kMatrixKey, stack);
}

void push_matrix(Tracker& tracker, const GlCall&) {
  tracker.flow.reads(current_matrix(tracker));
  move_matrix_stack(tracker, 1);
  tracker.flow.replaces(matrix_cell(tracker, tracker.context().attributes.matrix_mode));
}

void pop_matrix(Tracker& tracker, const GlCall&) {
  current_matrix(tracker);
  move_matrix_stack(tracker, -1);
}

/// The draw and the read buffer are saved from, and put back into, the framebuffers that are bound.
void need_framebuffer_bindings(Tracker& tracker) {
  for (const GLenum target : {GL_DRAW_FRAMEBUFFER, GL_READ_FRAMEBUFFER}) need_selector(tracker, selector_of(target));
  need_configured(tracker.flow, tracker.context().draw_framebuffer->state);
  need_configured(tracker.flow, tracker.context().read_framebuffer->state);
}

void push_attributes(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  auto& stack = context.attribute_stack;
  const auto mask = static_cast<std::uint32_t>(call[0]);
  if (stack.size() == kDeepestAttributeStack) throw Untrackable{"the attribute stack may be full"};
  settle_colour_material(tracker);
  tracker.must_succeed();
  need_framebuffer_bindings(tracker);
  // It saves the parameters of the bound textures.
  if ((mask & GL_TEXTURE_BIT) != 0) tracker.flow.needs(context.bindings);
  stack.push_back({mask, context.attributes, context.draw_framebuffer->draw_points,
                   context.read_framebuffer->read_point,
                   tracker.flow.part(stack.empty() ? context.state : stack.back().scope, {kScopeKey, 0, mask})});
}

void restore(Attributes& now, const Attributes& saved, std::uint32_t mask) {
  const auto has = [&](std::uint32_t bit) { return (mask & bit) != 0; };
  for (const auto& [capability, bit, group] : kCapabilities)
    if (has(GL_ENABLE_BIT | group) && group != 0) now.switches = (now.switches & ~bit) | (saved.switches & bit);
  now.switches |= saved.switches & kDiscard;  // Drivers differ on whether it comes back.
  if (has(GL_ENABLE_BIT | GL_SCISSOR_BIT)) now.is_scissor_certain = saved.is_scissor_certain;
  if (has(GL_COLOR_BUFFER_BIT)) now.masked_colours = saved.masked_colours;
  if (has(GL_DEPTH_BUFFER_BIT)) now.is_depth_masked = saved.is_depth_masked;
  if (has(GL_STENCIL_BUFFER_BIT)) now.is_stencil_masked = saved.is_stencil_masked;
  if (has(GL_SCISSOR_BIT)) now.scissor = saved.scissor;
  if (has(GL_VIEWPORT_BIT)) now.viewport = saved.viewport;
  if (has(GL_POLYGON_BIT))
    std::tie(now.culls_only_back, now.is_front_clockwise) = std::tie(saved.culls_only_back, saved.is_front_clockwise);
  if (has(GL_LIGHTING_BIT)) now.colour_material_mode = saved.colour_material_mode;
  if (has(GL_TRANSFORM_BIT)) now.matrix_mode = saved.matrix_mode;
  if (has(GL_TEXTURE_BIT)) std::tie(now.active_unit, now.textures) = std::tie(saved.active_unit, saved.textures);
  if (has(GL_LIST_BIT)) now.list_base = saved.list_base;
}

void pop_attributes(Tracker& tracker, const GlCall&) {
  Context& context = tracker.context();
  if (context.attribute_stack.empty()) throw Untrackable{"it pops an empty stack"};
  const SavedAttributes& saved = context.attribute_stack.back();
  if (((saved.mask & GL_COLOR_BUFFER_BIT) != 0 && saved.draw_points != context.draw_framebuffer->draw_points) ||
      ((saved.mask & GL_PIXEL_MODE_BIT) != 0 && saved.read_point != context.read_framebuffer->read_point))
    throw Untrackable{"it changes the draw or the read buffer"};
  // Drivers restore the units of the fixed function, and differ on the rest.
  if ((saved.mask & GL_TEXTURE_BIT) != 0 && context.highest_unit >= 8)
    throw Untrackable{"it may restore high texture units"};
  settle_colour_material(tracker);
  tracker.must_succeed();
  need_framebuffer_bindings(tracker);
  restore(context.attributes, saved.attributes, saved.mask);
  // Drivers differ on whether an outer pop takes back what an inner one leaves, and the analysis itself must know.
  Attributes undone = context.attributes;
  for (const SavedAttributes& outer : context.attribute_stack) restore(undone, saved.attributes, outer.mask);
  if (undone != context.attributes) throw Untrackable{"it leaves a change to an outer glPopAttrib"};
  context.attribute_stack.pop_back();
  settle_colour_material(tracker);
}

void push_client_attributes(Tracker& tracker, const GlCall& call) {
  Context& context = tracker.context();
  if (context.client_stack.size() == kDeepestAttributeStack) throw Untrackable{"the attribute stack may be full"};
  tracker.must_succeed();
  need_selectors(tracker);
  tracker.flow.needs(context.vertex_array->state);
  context.client_stack.push_back({static_cast<std::uint32_t>(call[0]), context.vertex_array, *context.vertex_array,
                                  context.buffers, context.client_unit, context.pixel_store});
}

void pop_client_attributes(Tracker& tracker, const GlCall&) {
  Context& context = tracker.context();
  if (context.client_stack.empty()) throw Untrackable{"it pops an empty stack"};
  SavedClientAttributes& saved = context.client_stack.back();
  tracker.must_succeed();
  if ((saved.mask & GL_CLIENT_PIXEL_STORE_BIT) != 0) {
    for (const GLenum target : {GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER})
      context.buffers[target] = saved.buffers[target];
    context.pixel_store = saved.pixel_store;
  }
  if ((saved.mask & GL_CLIENT_VERTEX_ARRAY_BIT) != 0) {
    context.vertex_array = saved.vertex_array;
    *context.vertex_array = saved.contents;
    context.buffers[GL_ARRAY_BUFFER] = saved.buffers[GL_ARRAY_BUFFER];
    context.client_unit = saved.client_unit;
  }
  context.client_stack.pop_back();
}

constexpr Rule kStackRules[] = {
    {"MatrixMode", choose_matrix, ListMode::compiled},
    {"LoadIdentity LoadMatrix[dfx] LoadTransposeMatrix[df]", load_matrix, ListMode::compiled},
    {"MultMatrix[dfx] MultTransposeMatrix[df] Rotate[dfx] Translate[dfx] Scale[dfx] Ortho* Frustum*", multiply_matrix,
     ListMode::compiled},
    {"PushMatrix", push_matrix, ListMode::compiled},
    {"PopMatrix", pop_matrix, ListMode::compiled},
    {"PushAttrib", push_attributes, ListMode::compiled},
    {"PopAttrib", pop_attributes, ListMode::compiled},
    {"PushClientAttrib", push_client_attributes},
    {"PopClientAttrib", pop_client_attributes},
};

}  // namespace

Cell matrix_cell(Tracker& tracker, std::uint32_t mode) {
  const Context& context = tracker.context();
  const std::uint64_t stack = stack_of(context, mode);
  const auto depth = context.matrix_depths.find(stack);
  stand_in_bracket(tracker, kMatrixKey, stack);
  return tracker.flow.part(context.state,
                           {kMatrixKey, stack, depth != context.matrix_depths.end() ? depth->second : 0U});
}

std::span<const Rule> stack_rules() { return kStackRules; }

}  // namespace retrace::plan
