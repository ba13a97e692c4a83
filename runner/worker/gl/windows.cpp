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

void Windows::handle(const window::CreateContext& event) {
  auto context = std::make_shared<Context>();
  context->number = ++context_count_;
  context->profile = event.profile;
  context->visual = event.visual;
  context->group =
      event.share_with != 0 ? context_for(event.share_with).context->group : std::make_shared<ShareGroup>();
  contexts_[event.context] = {std::move(context)};
}

void Windows::handle(const window::ShareLists& event) {
  const std::shared_ptr<Context> old = context_for(event.context).context;
  if (old->group == context_for(event.share_with).context->group) return;
  handle(window::CreateContext{event.context, event.share_with, old->profile, old->visual});
  for (auto& [thread, current] : threads_) {
    if (current.context == old) current.context = contexts_[event.context].context;
  }
  activate(threads_[thread_]);
}

void Windows::handle(const window::MakeCurrent& event) {
  Current wanted;
  if (event.context != 0) {
    if (!contexts_.contains(event.context)) handle(window::CreateContext{event.context, 0, event.profile_if_unknown});
    Known& known = contexts_[event.context];
    wanted = {known.context, drawable_for(event.draw), drawable_for(event.read)};
    if (wanted.draw) known.last_drawable = wanted.draw;
  }
  threads_[thread_] = wanted;
  activate(wanted);
}

void Windows::handle(const window::CreateDrawable& event) {
  handle(window::DestroyDrawable{event.drawable});
  const auto drawable = drawable_for(event.drawable);
  if (!drawable) return;
  if (event.is_pbuffer) std::tie(drawable->width, drawable->height) = std::tie(event.width, event.height);
  drawable->srgb = event.srgb;
  drawable->asked_samples = event.samples;
}

void Windows::handle(const window::DestroyDrawable& event) {
  drawables_.erase(event.drawable);
  ++generations_[event.drawable];
}

void Windows::handle(const window::Swap&) {
  if (!current_.draw) return;
  // On a pbuffer the swap only tells a translation layer that the frame is over. A flush lets the driver draw while we
  // go on, and a few frames to a flush let it work on a tile while that is in the cache.
  constexpr unsigned kFramesPerFlush = 8;
  system_.swap_buffers(surface_of(current_.draw));
  if (++swap_count_ % kFramesPerFlush == 0 && !current_.context->in_begin_end) glFlush();
}

void Windows::handle(const window::BindTexImage& event) {
  const auto source = drawable_for(event.drawable);
  if (!current_.context || !source) return;
  const bool has_read_binding = current_.context->features.read_framebuffer;
  borrow({current_.context, current_.draw ? current_.draw : source, source}, [&] {
    const GLint bound = has_read_binding ? get_integer(GL_READ_FRAMEBUFFER_BINDING) : 0;
    if (bound != 0) glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 0, 0, source->width, source->height, 0);
    if (bound != 0) glBindFramebuffer(GL_READ_FRAMEBUFFER, bound);
  });
}

void Windows::handle(const window::Unsupported& event) { fail("cannot be replayed: {}", event.reason); }

Windows::Known& Windows::context_for(Handle handle) {
  if (!contexts_.contains(handle)) this->handle(window::CreateContext{.context = handle});
  return contexts_[handle];
}

std::shared_ptr<Drawable> Windows::drawable_for(Handle handle) {
  if (handle == 0) return nullptr;
  auto& drawable = drawables_[handle];
  if (!drawable) {
    drawable = std::make_shared<Drawable>();
    drawable->id = {handle, generations_[handle]};
    drawable->width = first_window_side(task_.spec.width);
    drawable->height = first_window_side(task_.spec.height);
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
  if (context.visual.samples == 0) warn_of_lost_samples(context.visual.told_samples);
  context.format = system_.choose_format(context.profile, context.visual.samples);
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

std::pair<int, int> Windows::final_size(const Drawable& drawable) const {
  std::pair size(drawable.width, drawable.height);
  for (const auto& [call, growth] : growths_) {
    if (growth.window == drawable.id) size = {std::max(size.first, growth.width), std::max(size.second, growth.height)};
  }
  return size;
}

void Windows::create_surface(Drawable& drawable, const Context& context) {
  const auto [width, height] = final_size(drawable);
  const bool srgb = drawable.srgb || context.visual.srgb;
  const bool spare_fits =
      spare_.surface && spare_.format == context.format && !srgb && final_size(spare_) == std::pair(width, height);
  drawable.surface = spare_fits ? spare_.surface : system_.create_surface(context.format, width, height, srgb);
  drawable.format = context.format;
}

void Windows::make_current_without_window(const Context& context) {
  try {
    if (!spare_.surface) return system_.make_current(context.profile, context.native, nullptr, nullptr);
  } catch (const Error&) {
    spare_ = {.id = growths_.empty() ? WindowId() : growths_.begin()->second.window,
              .width = first_window_side(task_.spec.width),
              .height = first_window_side(task_.spec.height)};
    create_surface(spare_, context);
  }
  system_.make_current(context.profile, context.native, spare_.surface, spare_.surface);
}

void Windows::activate(const Current& wanted) {
  if (wanted == current_) return;
  // Another context may use what this one made, and the application's threads ran side by side.
  if (current_.context && !current_.context->in_begin_end) glFlush();
  if (!wanted.context) {
    system_.release_current();
    current_ = {};
    return;
  }
  Context& context = *wanted.context;
  const bool is_new = !context.native;
  if (is_new && wanted.draw && context.visual.samples == 0) context.visual.samples = wanted.draw->asked_samples;
  if (is_new) create_native_context(context);
  const bool has_new_window = wanted.draw && (!wanted.draw->surface || wanted.draw->format != context.format);
  const NativeObject old_surface = surface_of(wanted.draw);  // It must live for as long as it is current.
  for (Drawable* drawable : {wanted.draw.get(), wanted.read.get()}) {
    if (drawable != nullptr && (!drawable->surface || drawable->format != context.format))
      create_surface(*drawable, context);
  }
  if (wanted.draw || wanted.read) {
    system_.make_current(context.profile, context.native, surface_of(wanted.draw),
                         surface_of(wanted.read ? wanted.read : wanted.draw));
  } else {
    make_current_without_window(context);
  }
  current_ = wanted;
  if (is_new) {
    context.features = Features::of_current_context();
    listener_.on_new_context(context);
  }
  if (has_new_window) blank_window(context, is_new);
  // GL starts the viewport at the size of the surface, which may be more than the window.
  if (wanted.draw && !std::exchange(context.has_had_window, true) && !context.is_busy() &&
      final_size(*wanted.draw) != std::pair(wanted.draw->width, wanted.draw->height)) {
    glViewport(0, 0, wanted.draw->width, wanted.draw->height);
  }
  if (wanted.draw) {
    last_with_window_ = wanted.context;
    last_window_ = wanted.draw;
  }
}

Current Windows::last_with_window() const {
  const Current last{last_with_window_.lock(), last_window_.lock(), last_window_.lock()};
  return last.context && last.draw ? last : Current{};
}

void Windows::grow_at(CallNumber call) {
  const auto growth = growths_.find(call);
  Drawable* window = current_.draw.get();
  if (growth == growths_.end() || window == nullptr || window->id != growth->second.window) return;
  if (growth->second.width <= window->width && growth->second.height <= window->height) return;
  window->width = growth->second.width;
  window->height = growth->second.height;
  // In eglretrace a window that grows starts anew, and goldens depend on that.
  if (!std::exchange(window->is_blank, true)) blank_window(*current_.context, false);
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
