#include "probe/live_frame.hpp"

#include <algorithm>

#include "gl/readback.hpp"

namespace retrace {
namespace {

std::size_t hash_of(const std::optional<Pixels>& pixels) {
  if (!pixels) return 0;
  const std::string_view bytes(reinterpret_cast<const char*>(pixels->data.data()), pixels->data.size());
  return std::hash<std::string_view>()(bytes) + pixels->width;
}

/// What a frame that stopped early may have left open.
bool closes_something(std::string_view name) {
  return (name.starts_with("glEnd") && name != "glEnd" && name != "glEndList") || name.starts_with("glPopDebugGroup") ||
         name == "glPopGroupMarkerEXT" || name == "glPopClientAttrib" || name == "glRenderMode";
}

}  // namespace

LiveFrame::LiveFrame(Display& display, FrameRequest request)
    : display_(display), request_(std::move(request)), bounds_(find_frame(request_)) {
  load();
  fast_forwarded_ = calls_->fast_forwarded();
  renders_ = find_renders(calls());
  fallback_reason_ = Checkpoint::obstacle_in(calls());
  // The first run is what all others are held against, so nothing of ours may change it.
  if (!fallback_reason_.empty() || !Checkpoint::leaves_unchanged(calls())) checkpoint_.reset();
  const bool had_checkpoint = checkpoint_.has_value();
  survey();
  if (!had_checkpoint && fallback_reason_.empty()) verify();  // This one only fills the checkpoint.
  if (fallback_reason_.empty()) verify();
}

void LiveFrame::load() {
  is_spent_ = true;
  checkpoint_.reset();
  variants_ = {};
  // The old calls stay until the new ones are there, as a load may be cancelled. Their context must not be current.
  if (calls_) calls_->replayer().windows().set_threads({});
  auto fresh = FrameCalls::load(display_, request_, bounds_);
  const Windows::Threads threads = fresh->replayer().windows().threads();
  fresh->replayer().windows().set_threads({});
  calls_ = std::move(fresh);
  windows().set_threads(threads);
  if (fallback_reason_.empty()) checkpoint_.emplace(calls_->replayer());
  position_ = 0;
  is_spent_ = false;
}

void LiveFrame::return_to_start() {
  if (position_ == 0 && !is_spent_) return;
  if (is_spent_ || !checkpoint_ || !fallback_reason_.empty()) return load();
  is_spent_ = true;
  for (const Call& call : std::span(calls()).subspan(position_)) {
    if (closes_something(call.name())) calls_->replayer().run(call);
  }
  checkpoint_->rewind();
  position_ = 0;
  is_spent_ = false;
}

void LiveFrame::run_calls(std::size_t end) {
  for (; position_ < end; ++position_) {
    const Call& call = calls()[position_];
    request_.on_call(call);
    if (checkpoint_) {
      checkpoint_->prepare(call);
      checkpoint_->run(call);
    } else {
      calls_->replayer().run(call);
    }
    sources().observe(call, calls_->replayer());
  }
}

void LiveFrame::play(std::size_t render_count, const Experiments& experiments, const Visitor& visit) {
  for (const FrameRender& render : std::span(renders_).first(render_count)) {
    run_calls(render.first);
    const Call& first = calls()[render.first];
    windows().enter_thread(first.thread);
    if (calls_->replayer().context() == nullptr || context().is_busy()) continue;
    if (checkpoint_) checkpoint_->prepare(first);
    Restorer restorer;
    const bool runs = apply_experiments(experiments, render, context(), sources(), variants_, restorer);
    visit(render, [&] {
      if (runs) run_calls(render.last + 1);
    });
    position_ = render.last + 1;
  }
}

void LiveFrame::run(std::size_t through, const Experiments& experiments, const Visitor& visit) {
  return_to_start();
  try {
    play(through + 1, experiments, visit);
  } catch (...) {
    const Context* current = calls_->replayer().context();
    is_spent_ = current != nullptr && current->is_busy();
    position_ = std::max<std::size_t>(position_, 1);
    throw;
  }
}

std::optional<Pixels> LiveFrame::visible_pixels() {
  if (context().is_busy()) return std::nullopt;
  const OwnCalls own(context());
  try {
    return read_target(windows(), visible_target(windows().current(), false));
  } catch (const Error&) {  // There is no picture of this render.
    return std::nullopt;
  }
}

void LiveFrame::survey() {
  using Identity = std::tuple<const void*, AttachedImage>;
  std::vector<Identity> targets;
  play(renders_.size(), {}, [&](const FrameRender& seen, const std::function<void()>& draw) {
    draw();
    FrameRender& render = renders_[seen.index];
    const std::optional<Pixels> pixels = visible_pixels();
    render.picture_hash = hash_of(pixels);
    if (context().is_busy()) return;
    const OwnCalls own(context());
    const GLuint framebuffer = bound_draw_framebuffer(context().features);
    render.framebuffer = context().names(ObjectClass::framebuffer).traced(framebuffer);
    const auto programs = active_programs(context(), sources(), render.kind == Render::dispatch);
    if (!programs.empty() && (render.kind == Render::draw || render.kind == Render::dispatch))
      render.program = programs.back().traced;
    if (!pixels) return;
    const RenderTarget visible = target_named("");
    render.attachments = targets_of(windows().current(), framebuffer);
    render.visible = visible.name();
    const Identity identity{
        framebuffer == 0 ? static_cast<const void*>(windows().current().draw.get()) : context().group.get(),
        visible.image};
    render.target = static_cast<int>(std::find(targets.begin(), targets.end(), identity) - targets.begin());
    if (render.target == static_cast<int>(targets.size())) targets.push_back(identity);
  });
  run_calls(calls().size());
  messages_ = calls_->replayer().messages().all();
  if (checkpoint_) checkpoint_->mark_complete();
}

void LiveFrame::verify() {
  try {
    return_to_start();
    play(renders_.size(), {}, [&](const FrameRender& render, const std::function<void()>& draw) {
      draw();
      if (hash_of(visible_pixels()) == render.picture_hash) return;
      fail("render {} (call {}) gave another picture", render.index, calls()[render.last].number);
    });
    run_calls(calls().size());
    checkpoint_->mark_complete();
  } catch (const Error& error) {
    fallback_reason_ = fmt::format("when the frame ran again, {}", error.what());
    is_spent_ = true;
  }
}

RenderTarget LiveFrame::target_named(const std::string& attachment) {
  if (attachment.empty()) return visible_target(windows().current(), false);
  for (const RenderTarget& target : targets_of(windows().current(), bound_draw_framebuffer(context().features))) {
    if (target.name() == attachment) return target;
  }
  throw NotFound(fmt::format("this render has no attachment '{}'", attachment));
}

Pixels LiveFrame::pixels_after(const FrameRender& render, const std::string& attachment,
                               const Experiments& experiments) {
  if (render.visible.empty())
    throw NotFound(fmt::format("render {} has no picture: nothing can be read there", render.index));
  const bool is_checked = experiments.empty() && fallback_reason_.empty();
  std::optional<Pixels> visible;
  Pixels wanted;
  run(render.index, experiments, [&](const FrameRender& seen, const std::function<void()>& draw) {
    draw();
    if (seen.index != render.index) return;
    if (is_checked) visible = visible_pixels();
    wanted = visible && (attachment.empty() || attachment == render.visible)
                 ? *visible
                 : read_target(windows(), target_named(attachment));
  });
  if (!is_checked || hash_of(visible) == render.picture_hash) return wanted;
  fallback_reason_ = fmt::format("a later run gave another picture of render {}", render.index);
  return pixels_after(render, attachment, experiments);
}

}  // namespace retrace
