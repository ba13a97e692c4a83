#include "player/bisect.hpp"

#include <array>
#include <map>
#include <set>
#include <utility>

#include "gl/attachments.hpp"
#include "gl/shader_sources.hpp"
#include "player/render_outputs.hpp"

namespace retrace {
namespace {

std::uint64_t hash_of_values(const Pixels& pixels) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(pixels.data.data()), pixels.data.size()});
}

/// Notes what reading tells in `source.facts`.
Pixels read_output(OutputSource& source, const std::optional<Rect>& part = {}) {
  RenderOutput& facts = source.facts;
  try {
    Pixels pixels = part ? source.read_part(*part) : source.read();
    facts.type = pixels.kind == Pixels::Kind::bytes    ? RenderOutput::Type::bytes
                 : pixels.kind == Pixels::Kind::floats ? RenderOutput::Type::floats
                                                       : RenderOutput::Type::integers;
    if (!part) std::tie(facts.width, facts.height) = std::tie(pixels.width, pixels.height);
    facts.channels = pixels.channels;
    facts.hash = hash_of_values(pixels);
    return pixels;
  } catch (const Error& error) {
    facts.trouble = error.what();
    facts.is_unreadable = dynamic_cast<const Unreadable*>(&error) != nullptr;
    return {};
  }
}

class PassWatcher : public Observer {
 public:
  /// The arguments must outlive it.
  PassWatcher(HostLink& host, Player& player, const BisectStops& stops, const Plan& reach)
      : host_(host), player_(player), replayer_(player.replayer()), stops_(stops), reach_(reach) {}

  void before(Step& step) override {
    role_ = cutter_.role_of(step);
    follow_markers(step.call, groups_);
    const bool is_passed_over = step.render.starts && step.is_planned && !can_reach(step);
    if (role_.ends_pass_before || is_passed_over) end_pass();
    step.is_skipped = is_past_pass_;
    errors_before_ = replayer_.messages().error_count();
    if (!step.render.starts || !step.is_planned || is_past_pass_) return;
    is_passed_over ? pass_over(step) : start_render(step);
  }

  void after(const Step& step) override {
    if (is_past_pass_) return;
    if (replayer_.messages().error_count() != errors_before_ &&
        reach_.verdict(step.call.number) == Plan::Verdict::rely_on)
      refused_ = step.call.place();
    sources_.observe(step.call, replayer_);
    if (step.render.ends && step.is_planned && pass_) end_render(step);
    if (role_.ends_pass_after) end_pass();
    renders_in_frame_ = step.ends_frame ? 0 : renders_in_frame_ + (step.render.ends ? 1 : 0);
    frame_ += step.ends_frame ? 1 : 0;
    has_reached_target_ |= step.call.number == player_.outline().targets.back();
  }

  bool has_reached_target() const { return has_reached_target_; }
  /// For a search that found nothing: throws if it may have passed over a render that reaches the picture after all.
  void check_reach() const {
    if (refused_) throw FailedUnderPlan({*refused_, "the driver refused it, so more renders may reach the picture"});
  }
  bool is_done() const { return is_past_pass_ || (has_reached_target_ && !is_busy()); }

  void end_pass() {
    if (!pass_ || is_busy()) return;
    stop(nullptr);
    pass_.reset();
    is_past_pass_ = stops_.within.has_value();
  }

 private:
  bool is_busy() const { return player_.context() != nullptr && !player_.can_read(); }

  bool can_reach(const Step& step) const {
    const CallNumber call = step.call.number;
    return reach_.verdict(call) != Plan::Verdict::leave_out && !reach_.unseen_renders.contains(call);
  }

  /// What such a render leaves behind is no difference, like the contents of new storage.
  void pass_over(const Step& step) {
    seen_.clear();
    replayer_.windows().enter_thread(step.call.thread);
    if (!player_.can_read() || player_.context()->number == spoiled_window_of_) return;
    if (bound_draw_framebuffer(player_.context()->features) == 0) spoiled_window_of_ = player_.context()->number;
  }

  void start_render(const Step& step) {
    const Call& call = step.call;
    if (pass_ || (stops_.within ? call.number != stops_.within->first : call.number < stops_.from)) return;
    replayer_.windows().enter_thread(call.thread);
    if (!player_.can_read()) return;
    pass_ = {call.number, call.number};
    pass_kind_ = step.render.kind;
    pass_framebuffer_ = role_.framebuffer;
    const OwnCalls own(*replayer_.context());
    for (OutputSource& source : outputs()) {
      // A window starts blank. Zink 22.3 also hangs on reading one that a destroyed context was the last to draw to.
      if (source.facts.is_window && player_.context()->number != spoiled_window_of_) continue;
      if (seen_.insert(source.facts.name).second) before_[source.facts.name] = read_output(source);
    }
  }

  void end_render(const Step& step) {
    pass_->last = step.call.number;
    ++watched_renders_;
    if (stops_.within && !skips_renders_ && step.call.number >= stops_.from) stop(&step);
  }

  std::vector<OutputSource> outputs() { return list_outputs(replayer_, cutter_.used(), pass_kind_, pass_framebuffer_); }

  /// After a render, or with null, at the end of the pass.
  void stop(const Step* render) {
    if (!player_.can_read()) return;
    const OwnCalls own(*replayer_.context());
    const bool ends_pass = render == nullptr;
    BisectStop told{*pass_, ends_pass, watched_renders_};
    std::map<std::string, Pixels> before = std::exchange(before_, {});
    std::map<std::string, Pixels> now;
    std::map<std::string, std::function<Pixels()>> unread;
    for (OutputSource& source : outputs()) {
      RenderOutput& facts = source.facts;
      if (!ends_pass && source.read_part && facts.width == stops_.width && facts.height == stops_.height) {
        read_output(source, stops_.part);
        unread[facts.name] = source.read;
      } else {
        now[facts.name] = read_output(source);
      }
      const auto first = before.find(facts.name);
      if (first != before.end() && first->second.width == facts.width && first->second.height == facts.height)
        facts.hash_before = hash_of_values(first->second);
      told.outputs.push_back(std::move(facts));
    }
    host_.send(std::move(told));
    while (true) {
      const Message order = host_.receive();
      if (const auto* go = std::get_if<Go>(&order)) {
        skips_renders_ = go->to_pass_end;
        return;
      }
      if (const auto* ask = std::get_if<AskValues>(&order)) {
        if (const auto reader = unread.extract(ask->output)) now[ask->output] = reader.mapped()();
        host_.send(OutputBytes{(ask->before ? before : now).at(ask->output).data});
      } else {
        host_.send(render != nullptr ? describe(render->call, render->render.kind) : RenderFacts());
      }
    }
  }

  RenderFacts describe(const Call& call, Render kind) {
    RenderFacts facts{call.number, call.name(), summary_of(player_.reader(), call), groups_, frame_, renders_in_frame_};
    facts.messages = replayer_.messages().all();
    if (kind == Render::draw || kind == Render::dispatch) {
      for (const ActiveProgram& program : active_programs(*replayer_.context(), sources_, kind == Render::dispatch)) {
        for (const auto& [stage, text] : program.shaders)
          facts.shaders.push_back({stage_name(stage), program.traced, text});
      }
    }
    return facts;
  }

  HostLink& host_;
  Player& player_;
  GlReplayer& replayer_;
  const BisectStops& stops_;
  const Plan& reach_;
  ShaderSources sources_;
  PassCutter cutter_;
  PassCutter::Role role_;  ///< Of the call in hand.
  Strings groups_;
  std::size_t frame_ = 0;
  std::size_t renders_in_frame_ = 0;
  std::optional<Pass> pass_;  ///< The one that is being watched.
  Render pass_kind_ = Render::none;
  std::optional<std::uint64_t> pass_framebuffer_;
  std::set<std::string> seen_;
  std::map<std::string, Pixels> before_;
  int spoiled_window_of_ = 0;  ///< The last context in which a render that was passed over drew to the window.
  std::uint64_t errors_before_ = 0;
  std::optional<Place> refused_;  ///< A call that `reach_` relies on.
  std::uint64_t watched_renders_ = 0;
  bool skips_renders_ = false;
  bool is_past_pass_ = false;
  bool has_reached_target_ = false;
};

/// `reach` tells which renders are watched. It has no verdicts where the replay leaves the others out.
Preparation prepare_for_bisect(const ReplayTask& task, const BisectStops& stops, Plan& reach) {
  Preparation found = prepare_for_targets(task);
  if (!stops.all_renders && !found.plan && !task.spec.single_thread)
    reach = cached_plan({task.trace, task.spec, found.outline, found.outline.targets}, task.plan_cache);
  if (!stops.all_renders && found.plan) reach.unseen_renders = found.plan->unseen_renders;
  if (stops.skip_to_pass) {
    PlanRequest request{task.trace, task.spec, found.outline, {stops.within->last}};
    request.everything_from = {stops.within->first};
    found.plan = cached_plan(request, task.plan_cache);
  }
  return found;
}

}  // namespace

void replay_for_bisect(HostLink& host, const Start& start) {
  Plan reach;
  Player player(host, start, [&] { return prepare_for_bisect(start.replay, start.stops, reach); });
  PassWatcher watcher(host, player, start.stops, reach);
  if (player.play(std::array<Observer*, 1>{&watcher}, [&] { return watcher.is_done(); })) {
    watcher.end_pass();
    if (!start.stops.within) watcher.check_reach();
  } else if (!watcher.has_reached_target()) {
    fail_at({.file = start.replay.trace}, "the target call {} is not in the trace", player.outline().targets.back());
  }
  host.finish();
}

}  // namespace retrace
