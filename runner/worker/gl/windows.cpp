#include "gl/windows.hpp"

#include <algorithm>
#include <limits>

#include "gl/blank_window.hpp"

namespace retrace {
namespace {

EGLSurface surface_of(const std::shared_ptr<Drawable>& drawable) {
  return drawable ? drawable->egl.get() : EGL_NO_SURFACE;
}

int grown(int side, std::int64_t wanted) {
  return static_cast<int>(std::clamp<std::int64_t>(wanted, side, std::numeric_limits<int>::max()));
}

}  // namespace

Windows::~Windows() { display_.release_current(); }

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
  last_chosen_ = wanted.context;
  activate(wanted);
}

void Windows::handle(const window::CreateDrawable& event) {
  drawables_.erase(event.drawable);
  const auto drawable = drawable_for(event.drawable);
  if (!drawable) return;
  if (event.is_pbuffer) *drawable = {.is_pbuffer = true, .width = event.width, .height = event.height};
  drawable->srgb = event.srgb;
  drawable->asked_samples = event.samples;
}

void Windows::handle(const window::Swap&) {
  if (!current_.draw) return;
  // On a pbuffer the swap only tells a translation layer that the frame is over. A flush lets the driver draw while we
  // go on, and a few frames to a flush let it work on a tile while that is in the cache.
  constexpr unsigned kFramesPerFlush = 8;
  display_.swap_buffers(surface_of(current_.draw));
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
    drawable->width = settings_.width > 0 ? settings_.width : kFirstWindowSide;
    drawable->height = settings_.height > 0 ? settings_.height : kFirstWindowSide;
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
  if (samples < 2 || settings_.samples) return;
  settings_.warn(
      fmt::format("the window had {0} samples in the recording, which no attribute asked for, and is replayed "
                  "without; `window_samples: {0}` or --window-samples {0} gives it them",
                  samples));
}

void Windows::create_egl_context(Context& context) {
  context.visual.srgb |= context.visual.srgb_capable && !context.profile.es && display_.has_srgb_surfaces();
  context.visual.samples = settings_.samples.value_or(context.visual.samples);
  if (context.visual.samples == 0) warn_of_lost_samples(context.visual.told_samples);
  context.config = display_.choose_config(context.profile, context.visual.samples);
  if (const int samples = display_.samples_of(context.config); samples < context.visual.samples) {
    settings_.warn(fmt::format("the window was recorded with {} samples, and this driver offers {}",
                               context.visual.samples, samples));
  }
  EglObject& first = context.group->first_context;
  context.egl = display_.create_context(context.profile, context.config, first.get(), settings_.debug_contexts);
  if (!first) first = context.egl;
}

void Windows::activate(const Current& wanted) {
  const auto is_ready = [&](const auto& drawable) { return !drawable || drawable->egl; };
  if (wanted == current_ && is_ready(wanted.draw)) return;
  // Another context may use what this one made, and the application's threads ran side by side.
  if (current_.context && !current_.context->in_begin_end) glFlush();
  if (!wanted.context) {
    display_.release_current();
    current_ = {};
    return;
  }
  Context& context = *wanted.context;
  const bool is_new = !context.egl;
  if (is_new && wanted.draw && context.visual.samples == 0) context.visual.samples = wanted.draw->asked_samples;
  if (is_new) create_egl_context(context);
  const bool has_new_window = wanted.draw && (!wanted.draw->egl || wanted.draw->config != context.config);
  for (Drawable* drawable : {wanted.draw.get(), wanted.read.get()}) {
    if (drawable == nullptr || (drawable->egl && drawable->config == context.config)) continue;
    drawable->config = context.config;
    drawable->samples = display_.samples_of(context.config);
    drawable->egl = display_.create_surface(context.config, drawable->width, drawable->height,
                                            drawable->srgb || context.visual.srgb);
  }
  display_.make_current(context.profile, context.egl.get(), surface_of(wanted.draw),
                        surface_of(wanted.draw && !wanted.read ? wanted.draw : wanted.read));
  current_ = wanted;
  if (is_new) {
    context.features = Features::of_current_context();
    settings_.on_new_context(context);
  }
  if (has_new_window) blank_window(context);
  if (wanted.draw) {
    last_with_window_ = wanted.context;
    last_window_ = wanted.draw;
  }
}

bool Windows::is_not_last_chosen() const {
  const auto last = last_chosen_.lock();
  return last && current_.context && last != current_.context;
}

Current Windows::last_with_window() const {
  const Current last{last_with_window_.lock(), last_window_.lock(), last_window_.lock()};
  return last.context && last.draw ? last : Current{};
}

void Windows::grow_window(std::int64_t width, std::int64_t height) {
  Drawable* window = current_.draw.get();
  if (window == nullptr || window->is_pbuffer || width <= 0 || height <= 0) return;
  const int new_width = settings_.width > 0 ? window->width : grown(window->width, width);
  const int new_height = settings_.height > 0 ? window->height : grown(window->height, height);
  if (new_width == window->width && new_height == window->height) return;
  const Context& context = *current_.context;
  if (context.in_begin_end || (context.features.framebuffers && get_integer(GL_DRAW_FRAMEBUFFER_BINDING) != 0)) return;

  window->width = new_width;
  window->height = new_height;
  const EglObject old = std::move(window->egl);  // It must live for as long as it is current.
  activate(Current(current_));
  // The scissor box starts at the window's size, which was larger in the recording.
  if (!context.scissor_was_set && context.list_mode == 0) glScissor(0, 0, new_width, new_height);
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
    if (known.context->egl && known.context != current_.context) all.push_back({known.context, drawable, drawable});
  }
  if (current_.context) all.push_back({current_.context, current_.draw, current_.draw});
  std::sort(all.begin(), all.end(),
            [](const Current& left, const Current& right) { return left.context->number < right.context->number; });
  return all;
}

}  // namespace retrace
