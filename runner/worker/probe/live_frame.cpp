#include "probe/live_frame.hpp"

#include <algorithm>
#include <array>

#include "base/json.hpp"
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

/// Follows the shaders and the display lists on the way to the frame.
struct SourceWatch : Observer {
  SourceWatch(Player& of_player, ShaderSources& shaders, DisplayLists& display_lists)
      : player(of_player), sources(shaders), lists(display_lists) {}
  void after(const Step& step) override {
    sources.observe(step.call, player.replayer());
    lists.observe(step.call, player.replayer());
  }

  Player& player;
  ShaderSources& sources;
  DisplayLists& lists;
};

}  // namespace

LiveFrame::LiveFrame(HostLink& host, const Start& start)
    : player_(host, start, [&] { return prepare_for_frame(start, bounds_); }),
      fast_forwarded_(player_.follows_plan()),
      ends_in_crash_(start.frame.choice.is_crash) {
  SourceWatch watch(player_, sources_, lists_);
  store_ = approach_frame(player_, bounds_, watch);
  for (const Call& call : store_.calls()) {
    calls_.push_back(call);
    if (ends_in_crash_ && call.number == start.frame.choice.call) break;
  }
  if (const auto noted = start.frame.notes.find("findings"); noted != start.frame.notes.end()) {
    Json::from_cbor(noted->second).get_to(findings_);
  }
}

FrameNotes LiveFrame::notes() const {
  std::string bytes;
  Json::to_cbor(findings_, bytes);
  return {{"findings", bytes}};
}

std::string LiveFrame::remember(const std::string& key, const std::function<std::string()>& find) {
  if (!question_notes.contains(key)) question_notes.emplace(key, find());
  return question_notes.at(key);
}

void LiveFrame::open() {
  if (!findings_.is_made)
    findings_ = {.renders = find_renders(calls(), ends_in_crash_),
                 .fallback_reason = Checkpoint::obstacle_in(calls(), windows())};
  try {
    Checkpoint::work();
  } catch (const Error& crash) {
    findings_.fallback_reason = crash.what();
  }
  // The first run is what all others are held against, so nothing of ours may change it.
  if (fallback_reason().empty() && (findings_.is_made || Checkpoint::leaves_unchanged(calls())))
    checkpoint_.emplace(player_.replayer());
  if (!findings_.is_made) {
    describe_renders();
  } else if (fallback_reason().empty() && !findings_.is_verified) {
    verify();  // This one only fills the checkpoint.
  }
  if (fallback_reason().empty() && !findings_.is_verified) verify();
  findings_.is_verified = true;
}

void LiveFrame::return_to_start() {
  if (position_ == 0 && !is_spent_) return;
  if (is_spent_ || !checkpoint_ || !fallback_reason().empty()) throw NeedsFreshReplay();
  is_spent_ = true;
  for (const Call& call : std::span(calls()).subspan(position_)) {
    if (closes_something(call.name())) player_.play(call, {});
  }
  checkpoint_->rewind();
  position_ = 0;
  is_spent_ = false;
}

void LiveFrame::run_calls(std::size_t end) {
  const std::array<Observer*, 1> observers = {checkpoint_ ? &*checkpoint_ : nullptr};
  for (; position_ < end; ++position_) {
    if (on_call) on_call();
    player_.play(calls()[position_], std::span(observers).first(checkpoint_ ? 1 : 0));
    sources_.observe(calls()[position_], player_.replayer());
    lists_.observe(calls()[position_], player_.replayer());
  }
}

void LiveFrame::run_to_end() { run_calls(ends_in_crash_ ? renders().back().first : calls().size()); }

std::optional<std::vector<ListedCall>> LiveFrame::list_calls(const FrameRender& render) {
  return lists_.expand(std::span(calls()).subspan(render.first, render.last + 1 - render.first), context());
}

void LiveFrame::play_listed(Call call) {
  call.thread = calls()[position_].thread;  // Another thread may have compiled it.
  if (checkpoint_) checkpoint_->prepare(call);
  player_.replayer().run(call);
}

void LiveFrame::play(std::size_t render_count, const Experiments& experiments, const Visitor& visit) {
  for (const FrameRender& render : std::span(findings_.renders).first(render_count)) {
    run_calls(render.first);
    const Call& first = calls()[render.first];
    windows().enter_thread(first.thread);
    if (!player_.can_read()) continue;
    if (checkpoint_) checkpoint_->prepare(first);
    Restorer restorer;
    const bool runs = apply_experiments(experiments, render, context(), sources(), variants_, restorer);
    visit(render, [&] {
      if (runs && !render.crashes) run_calls(render.last + 1);
    });
    position_ = render.last + 1;
  }
}

void LiveFrame::run(std::size_t through, const Experiments& experiments, const Visitor& visit) {
  return_to_start();
  try {
    play(through + 1, experiments, visit);
  } catch (...) {
    const Context* current = player_.replayer().context();
    is_spent_ = current != nullptr && current->is_busy();
    position_ = std::max<std::size_t>(position_, 1);
    throw;
  }
}

std::optional<Pixels> LiveFrame::visible_pixels(std::string* trouble) {
  if (context().is_busy()) return std::nullopt;
  const OwnCalls own(context());
  try {
    return read_target(windows(), visible_target(windows().current(), false));
  } catch (const Error& error) {
    if (trouble != nullptr) *trouble = error.what();
    return std::nullopt;
  }
}

void LiveFrame::describe_renders() {
  using Identity = std::tuple<const void*, AttachedImage>;
  std::vector<Identity> targets;
  play(findings_.renders.size(), {}, [&](const FrameRender& seen, const std::function<void()>& draw) {
    draw();
    FrameRender& render = findings_.renders[seen.index];
    const std::optional<Pixels> pixels = visible_pixels(&render.trouble);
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
  run_to_end();
  findings_.is_made = true;
  findings_.messages = player_.replayer().messages().all();
  if (checkpoint_) checkpoint_->mark_complete();
}

void LiveFrame::verify() {
  try {
    return_to_start();
    play(findings_.renders.size(), {}, [&](const FrameRender& render, const std::function<void()>& draw) {
      draw();
      if (hash_of(visible_pixels()) == render.picture_hash) return;
      fail("render {} (call {}) gave another picture", render.index, calls()[render.last].number);
    });
    run_to_end();
    checkpoint_->mark_complete();
  } catch (const Error& error) {
    findings_.fallback_reason = fmt::format("when the frame ran again, {}", error.what());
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
    throw NotFound(fmt::format("render {} has no picture: {}", render.index,
                               render.trouble.empty() ? "nothing can be read there" : render.trouble));
  const bool is_checked = experiments.empty() && findings_.fallback_reason.empty();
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
  findings_.fallback_reason = fmt::format("a later run gave another picture of render {}", render.index);
  return pixels_after(render, attachment, experiments);
}

}  // namespace retrace
