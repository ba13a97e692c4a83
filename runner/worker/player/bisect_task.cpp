#include "protocol/bisect_task.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/json.hpp"
#include "model/frames.hpp"
#include "player/fast_forward.hpp"
#include "player/render_outputs.hpp"
#include "player/worker_tasks.hpp"
#include "probe/answers.hpp"

namespace retrace {
namespace {

/// The driver refused a call that the plan relies on.
struct PlanRefused : std::exception {};

std::uint64_t hash_of_values(const Pixels& pixels) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(pixels.data.data()), pixels.data.size()});
}

/// Bytes travel as one row of four-byte pixels.
Image as_packet_image(const Pixels& pixels) {
  Image image{static_cast<int>((pixels.data.size() + 3) / 4), 1, 4, pixels.data};
  image.pixels.resize(std::size_t{4} * image.width);
  return image;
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
    return {};
  }
}

/// One replay that stops where protocol/bisect_task.hpp says.
class SteppedReplay {
 public:
  /// The arguments must outlive it.
  SteppedReplay(Caller& caller, Display& display, const ReplayTask& task, const BisectStops& stops, const Plan& plan)
      : caller_(caller),
        task_(task),
        stops_(stops),
        plan_(plan),
        reader_(task.trace),
        replayer_(display, settings_of(task, [this](const Context& context) { announce(context); })) {}

  void play() {
    const CallNumber target = task_.calls.at(0);
    bool reached = false;
    while (!(reached && !is_busy()) && !is_done_) {
      const Call* call = reader_.next();
      if (call == nullptr && reached) return;
      if (call == nullptr) fail_at({.file = task_.trace}, "the target call {} is not in the trace", target);
      caller_.enter(*call);
      step(*call);
      reached |= call->number == target;
    }
    end_pass();
  }

 private:
  bool is_busy() const { return replayer_.context() != nullptr && replayer_.context()->is_busy(); }
  bool can_read() const { return replayer_.context() != nullptr && !is_busy(); }

  void announce(const Context& context) {
    if (!std::exchange(has_announced_, true)) caller_.send({{"type", "driver"}, {"driver", facts_of(context)}});
  }

  void step(const Call& call) {
    const PassCutter::Role role = cutter_.role_of(call);
    const Plan::Verdict verdict = plan_.verdict(call.number);
    const bool runs = verdict != Plan::Verdict::leave_out;
    follow_markers(call, groups_);
    if (role.ends_pass_before) end_pass();
    if (is_done_) return;
    if (!runs) replayer_.leave_out(call);
    if (role.starts_render && runs) start_render(call, role);
    if (runs && !replayer_.run_planned(call, verdict == Plan::Verdict::rely_on)) throw PlanRefused();
    sources_.observe(call, replayer_);
    if (role.ends_render) render_calls_.push_back(call.number);
    if (role.ends_render && runs && pass_) end_render(call, role);
    if (role.ends_pass_after) end_pass();
  }

  void start_render(const Call& call, const PassCutter::Role& role) {
    if (pass_ || (stops_.within ? call.number != stops_.within->first : call.number < stops_.from)) return;
    replayer_.windows().enter_thread(call.thread);
    if (!can_read()) return;
    pass_ = {call.number, call.number};
    pass_role_ = role;
    const OwnCalls own(*replayer_.context());
    for (OutputSource& source : outputs()) {
      // A window starts blank. Zink 22.3 also hangs on reading one that a destroyed context was the last to draw to.
      if (source.facts.is_window) continue;
      if (seen_.insert(source.facts.name).second) before_[source.facts.name] = read_output(source);
    }
  }

  void end_render(const Call& call, const PassCutter::Role& role) {
    pass_->last = call.number;
    ++watched_renders_;
    if (!stops_.within || skips_renders_ || call.number < stops_.from) return;
    stop(false, [&](bool locate) { return describe(call, role.kind, locate); });
  }

  void end_pass() {
    if (!pass_ || is_busy()) return;
    stop(true, {});
    pass_.reset();
    is_done_ = stops_.within.has_value();
  }

  std::vector<OutputSource> outputs() {
    return list_outputs(replayer_, cutter_.used(), pass_role_.kind, pass_role_.framebuffer);
  }

  void stop(bool ends_pass, const std::function<RenderFacts(bool)>& describe_render) {
    if (!can_read()) return;
    const OwnCalls own(*replayer_.context());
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
    caller_.send({{"type", "stop"}, {"stop", told}});
    for (Json order; caller_.receive(order);) {
      if (order.at("type") == "go") {
        skips_renders_ = order.at("to_pass_end");
        return;
      }
      if (order.at("type") == "describe") {
        caller_.send({{"type", "render"}, {"render", describe_render(order.at("locate"))}});
      } else {
        const std::string name = order.at("output");
        if (const auto reader = unread.extract(name)) now[name] = reader.mapped()();
        caller_.send({{"type", "values"}}, as_packet_image((order.at("before").get<bool>() ? before : now).at(name)));
      }
    }
    fail("the caller has gone");
  }

  RenderFacts describe(const Call& call, Render kind, bool locate) {
    RenderFacts facts{call.number, call.name(), summary_of(reader_, call), groups_};
    facts.messages = messages_of(replayer_.messages().all());
    if (kind == Render::draw || kind == Render::dispatch) {
      for (const ActiveProgram& program : active_programs(*replayer_.context(), sources_, kind == Render::dispatch)) {
        for (const auto& [stage, text] : program.shaders)
          facts.shaders.push_back({stage_name(stage), program.traced, text});
      }
    }
    if (!locate) return facts;
    const FrameBounds bounds = find_frame({.trace = task_.trace, .call = call.number});
    facts.frame = bounds.index;
    facts.index = std::ranges::count_if(render_calls_, [&](CallNumber other) {
      return other != call.number && (!bounds.after || other > bounds.after);
    });
    return facts;
  }

  Caller& caller_;
  const ReplayTask& task_;
  const BisectStops& stops_;
  const Plan& plan_;
  TraceReader reader_;
  GlReplayer replayer_;
  ShaderSources sources_;
  PassCutter cutter_;
  Strings groups_;
  std::vector<CallNumber> render_calls_;

  std::optional<Pass> pass_;  ///< The one that is being watched.
  PassCutter::Role pass_role_;
  std::set<std::string> seen_;
  std::map<std::string, Pixels> before_;
  std::uint64_t watched_renders_ = 0;
  bool has_announced_ = false;
  bool skips_renders_ = false;
  bool is_done_ = false;
};

/// Also gives the task its target, where that is the last frame.
Plan plan_for_bisect(ReplayTask& task, const BisectStops& stops) {
  if (stops.skip_to_pass) {
    task.calls = {stops.within->last};
    return cached_plan({.trace = task.trace,
                        .targets = task.calls,
                        .width = task.width,
                        .height = task.height,
                        .everything_from = {stops.within->first}},
                       task.plan_cache);
  }
  Plan plan = plan_for(task).value_or(Plan());
  if (task.calls.empty())
    task.calls = {plan.last_frame ? *plan.last_frame : find_frame_ends(task.trace).last(task.trace)};
  return plan;
}

}  // namespace

void run_bisect_task(Caller& caller, const Json& request) {
  const auto libraries = request.value("libraries", Libraries());
  auto task = request.at("replay").get<ReplayTask>();
  const auto stops = request.at("stops").get<BisectStops>();
  auto planning = std::async(std::launch::async, [&] { return plan_for_bisect(task, stops); });
  Display display(libraries.egl, libraries.gl);
  const Plan plan = planning.get();
  SteppedReplay replay(caller, display, task, stops, plan);
  try {
    replay.play();
  } catch (const PlanRefused&) {
    return caller.finish({{"type", "failed"},
                          {"message", "the driver refused a call that the fast-forward relies on"},
                          {"replay_in_full", true}});
  }
  caller.finish({{"type", "done"}});
}

}  // namespace retrace
