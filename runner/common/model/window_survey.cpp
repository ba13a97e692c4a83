#include "model/window_survey.hpp"

#include <algorithm>
#include <tuple>

namespace retrace {

std::size_t WindowSurvey::Groups::group_of(std::size_t member) const {
  while (parents_[member] != member) member = parents_[member];
  return member;
}

void WindowSurvey::Groups::join(std::size_t left, std::size_t right) {
  const std::size_t groups[] = {group_of(left), group_of(right)};
  parents_[groups[0]] = parents_[groups[1]] = std::min(groups[0], groups[1]);
}

void WindowSurvey::follow(const Call& call) {
  if (starts_frame_) sizes_.start_frame(call.number);
  starts_frame_ = false;
  const Meaning meaning = meanings_.get(call, meaning_of);
  if (meaning == Meaning::other) return;
  Current& current = threads_[spec_.thread_of(call.thread)];
  if (meaning == Meaning::window_system) return follow_window_system(call, current);
  if (meaning == Meaning::frame_end) return swap({}, current);
  if (current.context == nullptr) return;
  if (meaning == Meaning::flush) {
    starts_frame_ = !has_swaps_;
    if (starts_frame_) sizes_.end_frame(current.target(), current.context->viewport);
  } else if (meaning >= Meaning::integer_query) {
    follow_answer(call, meaning, current);
  } else if (meaning <= Meaning::named_blit) {
    follow_render(call, meaning, current);
  } else {
    follow_state(call, meaning, current);
  }
}

void WindowSurvey::end_last_frame() {
  for (const auto& [thread, current] : threads_) {
    if (current.context != nullptr && !starts_frame_) sizes_.end_frame(current.target(), current.context->viewport);
  }
}

void WindowSurvey::follow_window_system(const Call& call, Current& current) {
  const WindowEvent event = decoder_.decode(call);
  const auto forget = [this](Handle drawable) {
    drawables_.erase(drawable);
    ++generations_[drawable];
  };
  if (const auto* made = std::get_if<window::CreateContext>(&event)) {
    create_context(call, *made);
  } else if (const auto* ended = std::get_if<window::DestroyContext>(&event)) {
    contexts_.erase(ended->context);
  } else if (const auto* joined = std::get_if<window::ShareLists>(&event)) {
    share_groups_.join(context_of(call, joined->context).share_group, context_of(call, joined->share_with).share_group);
  } else if (const auto* chosen = std::get_if<window::MakeCurrent>(&event)) {
    make_current(call, *chosen, current);
  } else if (const auto* created = std::get_if<window::CreateDrawable>(&event)) {
    forget(created->drawable);
    const auto drawable = drawable_of(created->drawable);
    if (!drawable) return;
    drawable->is_pbuffer = created->is_pbuffer;
    configs_[drawable->format] = created->config;
    sizes_.tell(call, *drawable, created->width, created->height);
  } else if (const auto* destroyed = std::get_if<window::DestroyDrawable>(&event)) {
    forget(destroyed->drawable);
  } else if (const auto* told = std::get_if<window::SizeTold>(&event)) {
    if (const auto drawable = drawable_of(told->drawable)) sizes_.tell(call, *drawable, told->width, told->height);
  } else if (const auto* swapped = std::get_if<window::Swap>(&event)) {
    swap(*swapped, current);
  }
}

void WindowSurvey::make_current(const Call& call, const window::MakeCurrent& event, Current& current) {
  current = {};
  if (event.context == 0) return;
  Context& context = context_of(call, event.context, event.profile_if_unknown);
  current = {&context, drawable_of(event.draw), drawable_of(event.read)};
  for (const auto& drawable : {current.draw, current.read}) {
    if (!drawable) continue;
    formats_.join(context.format, drawable->format);
    drawable->was_current = true;
  }
  if (context.draw_buffer == Buffer::front || context.reads_front)
    choose_buffers(call, current, context.draw_buffer, context.reads_front);
}

void WindowSurvey::swap(const window::Swap& event, const Current& current) {
  starts_frame_ = has_swaps_ = true;
  const auto named = drawables_.find(event.drawable);
  const auto window = named != drawables_.end() && named->second->was_current ? named->second : current.draw;
  if (!window) return;
  // Another thread may have drawn the frame, or a context that has since turned to another window.
  for (const auto& [thread, other] : threads_) {
    if (other.context != nullptr && (other.draw == window || other.context->viewport.set_for == window))
      sizes_.end_frame(other.target(), other.context->viewport);
  }
  window->was_swapped = true;
  window->is_settled = false;
  window->is_shown_in_parts |= std::ranges::any_of(event.parts, [&](const Rect& part) {
    return part.x > 0 || part.y > 0 || part.x + part.width < window->size.width ||
           part.y + part.height < window->size.height;
  });
}

std::size_t WindowSurvey::add_format(const SharedConfig& config) {
  configs_.push_back(config);
  return formats_.add();
}

WindowSurvey::Context& WindowSurvey::create_context(const Call& call, const window::CreateContext& event) {
  const std::size_t group =
      event.share_with != 0 ? context_of(call, event.share_with).share_group : share_groups_.add();
  Context& context = all_contexts_.emplace_back();
  context.key = {call.number, event.context};
  context.profile = event.profile;
  context.share_group = group;
  context.format = add_format(event.config);
  formats_.join(context.format, add_format(context.answers));
  contexts_[event.context] = &context;
  return context;
}

WindowSurvey::Context& WindowSurvey::context_of(const Call& call, Handle handle, const Profile& if_unknown) {
  const auto known = contexts_.find(handle);
  return known != contexts_.end() ? *known->second : create_context(call, {handle, 0, if_unknown});
}

std::shared_ptr<WindowSurvey::Drawable> WindowSurvey::drawable_of(Handle handle) {
  if (handle == 0) return nullptr;
  std::shared_ptr<Drawable>& drawable = drawables_[handle];
  if (!drawable) {
    drawable = all_drawables_.emplace_back(std::make_shared<Drawable>());
    drawable->id = {handle, generations_[handle]};
    drawable->size = first_window_size(spec_);
    drawable->format = add_format(std::make_shared<WindowConfig>());
  }
  return drawable;
}

WindowHistory WindowSurvey::history() const {
  WindowHistory history = history_;
  if (history.rules == WindowRules::eglretrace) return history;
  std::map<std::size_t, WindowConfig> configs;
  for (std::size_t format = 0; format < configs_.size(); ++format)
    configs[formats_.group_of(format)].add(*configs_[format]);
  const auto visual = [&](std::size_t format) {
    Visual shown = visual_of(configs[formats_.group_of(format)], history.rules);
    // Where no test reads them, these buffers can change a picture only by leading the driver down another path.
    if (!first_test_)
      std::tie(shown.depth_bits, shown.stencil_bits) = std::pair(Visual().depth_bits, Visual().stencil_bits);
    return shown;
  };
  if (first_test_) history.evidence.insert(*first_test_);
  for (const Context& context : all_contexts_)
    history.contexts[context.key] = {visual(context.format), share_groups_.group_of(context.share_group)};
  for (const auto& drawable : all_drawables_) {
    const bool uses_both = drawable->uses_front && drawable->uses_back && drawable->was_swapped;
    if ((uses_both || drawable->is_shown_in_parts) && !visual(drawable->format).is_single_buffered)
      history.with_front.insert(drawable->id);
  }
  return history;
}

}  // namespace retrace
