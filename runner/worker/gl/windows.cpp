#include "gl/windows.hpp"

#include <algorithm>

#include "gl/blank_window.hpp"

namespace retrace {
namespace {

NativeObject surface_of(const std::shared_ptr<Drawable>& drawable) { return drawable ? drawable->surface : nullptr; }

}  // namespace

Windows::~Windows() { system_.release_current(); }

void Windows::apply(const WindowEvent& event) {
  std::visit([this](const auto& what) { handle(what); }, event);
}

void Windows::reach(const Call& call) {
  call_ = call.number;
  if (history_.rules == WindowRules::eglretrace) return;
  if (const auto resized = history_.sizes.find(call_); resized != history_.sizes.end()) {
    for (const auto& [id, size] : resized->second) {
      sizes_[id] = size;
      const auto known = drawables_.find(id.handle);
      if (known == drawables_.end() || known->second->id != id) continue;
      for (Drawable* buffer : {known->second.get(), known->second->front.get()}) {
        if (buffer != nullptr) std::tie(buffer->width, buffer->height) = std::tie(size.width, size.height);
      }
    }
  }
  if (!has_front_buffers()) return;
  const auto choice = history_.buffer_choices.find(call_);
  if (choice == history_.buffer_choices.end() || is_window_system_function(call.name())) return;
  enter_thread(call.thread);
  choose_buffers(choice->second);
}

void Windows::handle(const window::CreateContext& event) {
  auto context = std::make_shared<Context>();
  context->group =
      event.share_with != 0 ? context_for(event.share_with).context->group : std::make_shared<ShareGroup>();
  context->number = ++context_count_;
  context->profile = event.profile;
  context->visual = visual_of(*event.config, history_.rules);
  if (const auto foreseen = history_.contexts.find({call_, event.context}); foreseen != history_.contexts.end()) {
    context->visual = foreseen->second.visual;
    // A context of the driver cannot change its group, so it starts in the one that it will join.
    std::weak_ptr<ShareGroup>& group = share_groups_[foreseen->second.share_group];
    if (group.expired()) group = context->group;
    context->group = group.lock();
  }
  contexts_[event.context] = {std::move(context)};
}

/// Unless it was foreseen, the context starts afresh, as in eglretrace.
void Windows::handle(const window::ShareLists& event) {
  const std::shared_ptr<Context> old = context_for(event.context).context;
  if (old->group == context_for(event.share_with).context->group) return;
  handle(window::CreateContext{event.context, event.share_with, old->profile});
  contexts_[event.context].context->visual = old->visual;
  for (auto& [thread, current] : threads_) {
    if (current.context == old) current.context = contexts_[event.context].context;
  }
  activate(threads_[thread_]);
}

void Windows::handle(const window::MakeCurrent& event) {
  Current wanted;
  if (event.context != 0) {
    Known& known = context_for(event.context, event.profile_if_unknown);
    wanted = {known.context, drawable_for(event.draw), drawable_for(event.read)};
    if (wanted.draw) {
      known.last_drawable = wanted.draw;
      wanted.draw->last_context = wanted.context;
    }
  }
  threads_[thread_] = wanted;
  activate(wanted);
  const auto choice = history_.buffer_choices.find(call_);
  choose_buffers(choice != history_.buffer_choices.end() ? choice->second : BufferChoice());
}

void Windows::handle(const window::CreateDrawable& event) {
  handle(window::DestroyDrawable{event.drawable});
  const auto drawable = drawable_for(event.drawable);
  if (!drawable) return;
  if (event.is_pbuffer) std::tie(drawable->width, drawable->height) = std::tie(event.width, event.height);
  drawable->srgb = event.srgb;
  drawable->asked_samples = visual_of(*event.config, history_.rules).samples;
  drawable->texture = event.texture;
}

void Windows::handle(const window::DestroyDrawable& event) {
  drawables_.erase(event.drawable);
  ++generations_[event.drawable];
}

void Windows::handle(const window::Swap& event) {
  const auto window = swapped_by(event);
  if (window && history_.with_front.contains(window->id)) {
    borrow(context_with(window), [&] {
      if (has_front(window)) copy(*window, *window->front, GL_COLOR_BUFFER_BIT, event.parts);
    });
  }
  if (!current_.draw) return;
  // On a pbuffer the swap only tells a translation layer that the frame is over. A flush lets the driver draw while we
  // go on, and a few frames to a flush let it work on a tile while that is in the cache.
  constexpr unsigned kFramesPerFlush = 8;
  if (window == current_.draw) system_.swap_buffers(window->surface);
  if (++swap_count_ % kFramesPerFlush == 0 || needs_every_flush()) flush();
}

void Windows::leave_out_swap() {
  if (!current_.draw) return;
  ++swap_count_;
  if (needs_every_flush()) flush();
}

/// A real swap flushes. Without that, Zink 22 lets the next clear write the alpha that the window does not have.
bool Windows::needs_every_flush() const {
  return history_.blends_by_destination_alpha && current_.draw->format.alpha_bits == 0;
}

void Windows::flush() const {
  if (current_.context && !current_.context->in_begin_end) glFlush();
}

void Windows::handle(const window::Unsupported& event) { fail("cannot be replayed: {}", event.reason); }

Windows::Known& Windows::context_for(Handle handle, const Profile& if_unknown) {
  if (!contexts_.contains(handle)) this->handle(window::CreateContext{handle, 0, if_unknown});
  return contexts_[handle];
}

std::shared_ptr<Drawable> Windows::drawable_for(Handle handle) {
  if (handle == 0) return nullptr;
  auto& drawable = drawables_[handle];
  if (!drawable) {
    drawable = std::make_shared<Drawable>();
    drawable->id = {handle, generations_[handle]};
    const WindowSize size = sizes_.try_emplace(drawable->id, first_window_size(task_.spec)).first->second;
    std::tie(drawable->width, drawable->height) = std::tie(size.width, size.height);
  }
  return drawable;
}

void Windows::switch_to(std::uint32_t thread) {
  thread_ = thread;
  activate(threads_[thread]);
}

void Windows::set_threads(const Threads& threads) {
  threads_ = threads;
  switch_to(thread_);
}

void Windows::warn_of_lost_samples(std::int64_t samples) const {
  if (samples < 2 || task_.spec.window_samples) return;
  listener_.warn(
      fmt::format("the window had {0} samples in the recording, which no attribute asked for, and is replayed "
                  "without; `window_samples: {0}` or --window-samples {0} gives it them",
                  samples));
}

void Windows::create_native_context(Context& context) {
  context.visual.samples = task_.spec.window_samples.value_or(context.visual.samples);
  if (context.visual.samples == 0) warn_of_lost_samples(context.visual.lost_samples);
  context.format = system_.choose_format(context.profile, context.visual);
  if (context.format.samples < context.visual.samples) {
    listener_.warn(fmt::format("the window was recorded with {} samples, and this driver offers {}",
                               context.visual.samples, context.format.samples));
  }
  // Desktop GL encodes only while GL_FRAMEBUFFER_SRGB is on, so most such traces do as well without.
  if (!context.profile.es && (context.visual.srgb || context.visual.srgb_capable)) {
    const bool is_offered = system_.has_srgb_surfaces(context.format);
    if (context.visual.srgb && !is_offered) listener_.warn("the window was sRGB, and this driver has no sRGB pbuffers");
    context.visual.srgb = is_offered;
  }
  NativeObject& first = context.group->first_context;
  context.native = system_.create_context(context.profile, context.format, first, task_.check_every_call);
  if (!first) first = context.native;
}

WindowSize Windows::final_size(const Drawable& drawable) const {
  return history_.largest_size(drawable.id, {drawable.width, drawable.height});
}

void Windows::create_surface(Drawable& drawable, const Context& context) {
  const auto [width, height] = final_size(drawable);
  const bool srgb = drawable.srgb || context.visual.srgb;
  const bool spare_fits =
      spare_.surface && spare_.format == context.format && !srgb && final_size(spare_) == WindowSize{width, height};
  drawable.surface = spare_fits ? spare_.surface : system_.create_surface(context.format, width, height, srgb);
  drawable.format = context.format;
}

void Windows::make_current_without_window(const Context& context) {
  try {
    if (!spare_.surface) return system_.make_current(context.profile, context.native, nullptr, nullptr);
  } catch (const Error&) {
    const WindowSize size = first_window_size(task_.spec);
    spare_ = {.id = history_.sizes.empty() ? WindowId() : history_.sizes.begin()->second.begin()->first,
              .width = size.width,
              .height = size.height};
    create_surface(spare_, context);
  }
  system_.make_current(context.profile, context.native, spare_.surface, spare_.surface);
}

void Windows::make_current(const Current& wanted) {
  if (!wanted.draw && !wanted.read) return make_current_without_window(*wanted.context);
  system_.make_current(wanted.context->profile, wanted.context->native, surface_of(wanted.draw),
                       surface_of(wanted.read ? wanted.read : wanted.draw));
}

void Windows::blank(const Current& wanted, bool is_new) {
  blank_window(*wanted.context, is_new);
  // The driver must meet the window anew. After a first clear, Mesa 22 overlooks GL_FRAMEBUFFER_SRGB until a draw.
  system_.release_current();
  make_current(wanted);
}

void Windows::activate(const Current& wanted) {
  if (wanted == current_) return;
  // Another context may use what this one made, and the application's threads ran side by side.
  flush();
  if (!wanted.context) {
    system_.release_current();
    current_ = {};
    return;
  }
  Context& context = *wanted.context;
  const bool is_new = !context.native;
  if (is_new && wanted.draw && context.visual.samples == 0) context.visual.samples = wanted.draw->asked_samples;
  // ES resolves samples only into their own format, and cannot draw to sRGB without alpha.
  if (is_new && context.profile.es && context.visual.samples > 0 && wanted.draw && wanted.draw->srgb)
    context.visual.alpha_bits = 8;
  if (is_new) create_native_context(context);
  const bool has_new_window = wanted.draw && (!wanted.draw->surface || wanted.draw->format != context.format);
  const NativeObject old_surface = surface_of(wanted.draw);  // It must live for as long as it is current.
  for (Drawable* drawable : {wanted.draw.get(), wanted.read.get()}) {
    if (drawable != nullptr && (!drawable->surface || drawable->format != context.format))
      create_surface(*drawable, context);
  }
  make_current(wanted);
  current_ = wanted;
  if (is_new) {
    context.features = Features::of_current_context();
    listener_.on_new_context(context);
  }
  if (has_new_window) blank(wanted, is_new);
  // GL starts the viewport at the size of the surface, which may be more than the window.
  if (wanted.draw && !std::exchange(context.has_had_window, true) && !context.is_busy() &&
      final_size(*wanted.draw) != WindowSize{wanted.draw->width, wanted.draw->height}) {
    glViewport(0, 0, wanted.draw->width, wanted.draw->height);
  }
  if (wanted.draw) {
    last_with_window_ = wanted.context;
    last_window_ = back_of(wanted.draw);
  }
}

void Windows::grow_at(CallNumber call) {
  const auto grown = history_.sizes.find(call);
  Drawable* window = current_.draw.get();
  if (history_.rules != WindowRules::eglretrace || grown == history_.sizes.end() || window == nullptr) return;
  const auto& [id, size] = *grown->second.begin();
  if (id != window->id || (size.width <= window->width && size.height <= window->height)) return;
  std::tie(window->width, window->height) = std::tie(size.width, size.height);
  // In eglretrace a window that grows starts anew, and goldens depend on that.
  if (!std::exchange(window->is_blank, true)) blank(current_, false);
}

void Windows::borrow(const Current& other, const std::function<void()>& work) {
  const Current before = current_;
  activate(other);
  try {
    work();
  } catch (...) {
    activate(before);
    throw;
  }
  activate(before);
}

void Windows::in_own_context(const Drawable& draw, const Drawable& read, const std::function<void()>& work) {
  Context& context = *current_.context;
  NativeObject& own = context.helpers[draw.format.native];
  if (!own) own = system_.create_context(context.profile, draw.format, context.native, false);
  if (!context.in_begin_end) glFinish();
  system_.make_current(context.profile, own, draw.surface, read.surface);
  work();
  glFinish();
  make_current(current_);
}

std::vector<Current> Windows::contexts() const {
  std::vector<Current> all;
  for (const auto& [handle, known] : contexts_) {
    const auto drawable = known.last_drawable.lock();
    if (known.context->native && known.context != current_.context) all.push_back({known.context, drawable, drawable});
  }
  if (current_.context) all.push_back({current_.context, current_.draw, current_.draw});
  std::sort(all.begin(), all.end(),
            [](const Current& left, const Current& right) { return left.context->number < right.context->number; });
  return all;
}

}  // namespace retrace
