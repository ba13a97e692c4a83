// Contexts and drawables, kept as the replayer keeps them.
#include <algorithm>

#include "plan/access.hpp"

namespace retrace::plan {
namespace {

void resize(Drawable& drawable, const Extent& extent) {
  drawable.back->shape_of[{0, 0}] = drawable.front->shape_of[{0, 0}] = {extent};
  drawable.depth_and_stencil->shape_of[{0, 0}] = {extent, GL_DEPTH24_STENCIL8};
}

void show(Framebuffer& window, const Drawable* drawable) {
  window.points = {};
  if (drawable == nullptr) return;
  window.points[0].texture = drawable->back;
  window.points[1].texture = drawable->front;
  window.points[kDepthPoint].texture = window.points[kStencilPoint].texture = drawable->depth_and_stencil;
}

}  // namespace

void Tracker::follow_window_system(const Call& call) {
  const WindowEvent event = window_decoder_.decode(call);
  if (std::holds_alternative<window::Swap>(event)) return swap_buffers();
  flow.must_run();
  if (const auto* made = std::get_if<window::CreateContext>(&event)) {
    contexts_[made->context] = new_context(made->share_with != 0 ? context_of(made->share_with)->shared : nullptr);
    const auto& profile = made->profile;
    const bool is_core = profile.core && std::pair(profile.major, profile.minor) >= std::pair(3, 2);
    contexts_[made->context]->is_es = profile.es;
    contexts_[made->context]->has_immediate_mode = profile.es ? profile.major == 1 : !is_core;
  } else if (const auto* joined = std::get_if<window::ShareLists>(&event)) {
    Context& joining = *context_of(joined->context);
    const Ref<ShareGroup> group = context_of(joined->share_with)->shared;
    if (joining.shared == group) return;
    if (joining.vertex_array) throw Untrackable{"a context that was in use joins another share group"};
    joining = std::move(*new_context(group));
  } else if (const auto* chosen = std::get_if<window::MakeCurrent>(&event)) {
    make_current(*chosen, call.thread);
  } else if (const auto* drawable = std::get_if<window::CreateDrawable>(&event)) {
    drawables_[drawable->drawable] =
        new_drawable(drawable->is_pbuffer ? std::optional(Extent{drawable->width, drawable->height}) : std::nullopt);
  } else if (const auto* context = std::get_if<window::DestroyContext>(&event)) {
    contexts_.erase(context->context);
  } else if (const auto* destroyed = std::get_if<window::DestroyDrawable>(&event)) {
    drawables_.erase(destroyed->drawable);
  } else if (!std::holds_alternative<window::Nothing>(event)) {
    throw Untrackable{"the analysis has no rule for this function"};
  }
}

void Tracker::make_current(const window::MakeCurrent& event, std::uint32_t thread) {
  current_[thread] = event.context != 0 ? context_of(event.context) : nullptr;
  context_ = current_[thread].get();
  if (context_ == nullptr) return;
  if (!context_->vertex_array) context_->vertex_array = vertex_array(0);
  if (!context_->feedback) context_->feedback = feedback(0);
  context_->drawable = drawable_of(event.draw);
  show(*context_->window_to_draw, context_->drawable.get());
  show(*context_->window_to_read, drawable_of(event.read != 0 ? event.read : event.draw).get());
}

/// The replayer draws into a pbuffer, whose back buffer keeps its pixels and whose front buffer may get a copy.
void Tracker::swap_buffers() {
  if (waits_matter) flow.must_run();
  if (context_ == nullptr || !context_->drawable) return;
  const Drawable& drawable = *context_->drawable;
  flow.changes(pixels_of(flow, {drawable.back}).cell).end_step();
  flow.reads(pixels_of(flow, {drawable.back}).cell).replaces_part(pixels_of(flow, {drawable.front}).cell, {kSwapKey});
}

void Tracker::follow_window_size(const Call& call) {
  const auto growth = growths_.find(call.number);
  if (growth == growths_.end() || context_ == nullptr || !context_->drawable) return;
  resize(*context_->drawable, {growth->second.width, growth->second.height});
  flow.must_run();
}

Ref<Context> Tracker::new_context(Ref<ShareGroup> shared) {
  auto context = std::make_shared<Context>();
  context->shared = shared ? std::move(shared) : std::make_shared<ShareGroup>();
  ++context->shared->contexts;
  context->state = flow.add_cell(Cell::everything, {"the context's state"});
  context->raster_position = flow.add_cell(Cell::everything, {"the raster position"});
  context->current_values = flow.add_cell(Cell::everything, {"the context's state"});
  context->colour = flow.part(context->current_values, {kColourFamily});
  context->materials = flow.add_cell(context->current_values);
  context->frame_calls = flow.add_cell(Cell::everything, {"a current colour, normal or material"});
  context->accumulation = flow.add_cell(Cell::everything, {"the accumulation buffer"});
  for (Cell* cell : {&context->output_state, &context->bindings, &context->active_unit, &context->matrix_mode,
                     &context->current_program})
    *cell = flow.add_cell(context->state);
  context->depth_test = flow.part(context->output_state, {kSwitchFamily, GL_DEPTH_TEST});
  context->stencil_test = flow.part(context->output_state, {kSwitchFamily, GL_STENCIL_TEST});
  context->attributes.matrix_mode = GL_MODELVIEW;
  context->draw_framebuffer = context->window_to_draw = std::make_shared<Framebuffer>(Framebuffer{.is_window = true});
  context->read_framebuffer = context->window_to_read = std::make_shared<Framebuffer>(Framebuffer{.is_window = true});
  return context;
}

Ref<Context> Tracker::context_of(Handle handle) {
  Ref<Context>& context = contexts_[handle];
  if (!context) context = new_context(nullptr);
  return context;
}

Ref<Drawable> Tracker::new_drawable(std::optional<Extent> pbuffer) {
  auto drawable = std::make_shared<Drawable>(Drawable{new_texture({"the window's colour"}),
                                                      new_texture({"the window's front buffer"}),
                                                      new_texture({"the window's depth or stencil"})});
  resize(*drawable, pbuffer.value_or(first_window_));
  return drawable;
}

Ref<Drawable> Tracker::drawable_of(Handle handle) {
  if (handle == 0) return nullptr;
  Ref<Drawable>& drawable = drawables_[handle];
  if (!drawable) drawable = new_drawable(std::nullopt);
  return drawable;
}

}  // namespace retrace::plan
