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
  if (const auto* swap = std::get_if<window::Swap>(&event)) return swap_buffers(*swap);
  if (contains(call.name(), "GetProcAddress")) return runs_if_cautious();
  flow.must_run();
  if (const auto* made = std::get_if<window::CreateContext>(&event)) {
    contexts_[made->context] = new_context(made->share_with != 0 ? context_of(made->share_with)->shared : nullptr);
    const auto& profile = made->profile;
    const bool is_core = profile.core && std::pair(profile.major, profile.minor) >= std::pair(3, 2);
    contexts_[made->context]->is_es = profile.es;
    contexts_[made->context]->major_version = profile.major;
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
    forget_drawable(drawable->drawable);
    const Ref<Drawable> created = drawable_of(drawable->drawable);
    if (created && drawable->is_pbuffer) resize(*created, {drawable->width, drawable->height});
  } else if (const auto* context = std::get_if<window::DestroyContext>(&event)) {
    contexts_.erase(context->context);
  } else if (const auto* destroyed = std::get_if<window::DestroyDrawable>(&event)) {
    forget_drawable(destroyed->drawable);
  } else if (const auto* font = std::get_if<window::UseFont>(&event)) {
    if (context_ == nullptr) return;
    const auto glyph = std::make_shared<DisplayList>(DisplayList{.definition = flow.add_cell(), .is_glyph = true});
    for (std::uint32_t i = 0; i < font->count; ++i) shared().lists.try_emplace(font->first_list + i, glyph);
  } else if (!std::holds_alternative<window::Nothing>(event) && !std::holds_alternative<window::SizeTold>(event)) {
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
  if (context_->drawable) context_->drawable->was_current = true;
  show(*context_->window_to_draw, context_->drawable.get());
  show(*context_->window_to_read, drawable_of(event.read != 0 ? event.read : event.draw).get());
}

/// The replayer draws into a pbuffer, whose back buffer keeps its pixels and whose front buffer may get a copy.
void Tracker::swap_buffers(const window::Swap& swap) {
  if (waits_matter) runs_if_cautious();
  const auto named = drawables_.find(swap.drawable);
  const bool is_known = named != drawables_.end() && named->second->was_current;
  const Ref<Drawable> drawable = is_known ? named->second : context_ != nullptr ? context_->drawable : nullptr;
  if (!drawable) return;
  // On a real display, a window that eglretrace has made larger gets its new buffers only at a swap.
  if (std::exchange(drawable->has_grown, false)) flow.must_run();
  const Cell back = pixels_of(flow, {drawable->back}).cell;
  const Cell front = pixels_of(flow, {drawable->front}).cell;
  if (context_ == nullptr || drawable != context_->drawable || !swap.parts.empty()) shown_ = {back};
  flow.changes(back).end_step();
  if (swap.parts.empty() || history_.with_front.empty()) {
    flow.reads(back).replaces_part(front, {kSwapKey});
  } else {
    flow.reads(back).changes(front);
    shown_.push_back(front);
  }
}

void Tracker::follow_window_history(const Call& call) {
  shown_.clear();
  if (context_ == nullptr) return;
  // Without its glNewList, a call that was only compiled would be executed.
  if (!context_->compilation && history_.evidence.contains(call.number)) {
    flow.must_run();
    need_selectors(*this);
  }
  if (!context_->drawable) return;
  Drawable& drawable = *context_->drawable;
  if (history_.rules == WindowRules::eglretrace) {
    const auto grown = history_.sizes.find(call.number);
    if (grown == history_.sizes.end()) return;
    resize(drawable, {grown->second.begin()->second.width, grown->second.begin()->second.height});
    flow.must_run();
  } else if (const auto choice = history_.buffer_choices.find(call.number);
             choice != history_.buffer_choices.end() && choice->second.drew_both && !history_.with_front.empty()) {
    flow.reads(pixels_of(flow, {drawable.back}).cell).changes(pixels_of(flow, {drawable.front}).cell).end_step();
  }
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

Ref<Drawable> Tracker::drawable_of(Handle handle) {
  if (handle == 0) return nullptr;
  Ref<Drawable>& drawable = drawables_[handle];
  if (drawable) return drawable;
  drawable = std::make_shared<Drawable>(Drawable{new_texture({"the window's colour"}),
                                                 new_texture({"the window's front buffer"}),
                                                 new_texture({"the window's depth or stencil"})});
  // Only by eglretrace's rules does a window lose its pixels as it grows. Otherwise all of its surface may yet be seen.
  const WindowSize largest = history_.largest_size({handle, generations_[handle]}, {});
  const WindowSize size = history_.rules == WindowRules::eglretrace || largest.width == 0 ? first_window_ : largest;
  resize(*drawable, {size.width, size.height});
  return drawable;
}

void Tracker::forget_drawable(Handle handle) {
  drawables_.erase(handle);
  ++generations_[handle];
}

}  // namespace retrace::plan
