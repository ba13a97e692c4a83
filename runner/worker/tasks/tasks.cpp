#include "tasks/tasks.hpp"

#include <optional>
#include <vector>

#include "player/bisect.hpp"
#include "player/contents_reader.hpp"
#include "player/draw_auditor.hpp"
#include "player/frame_timer.hpp"
#include "player/progress_meter.hpp"
#include "player/refusal_lister.hpp"
#include "tasks/vulkan_devices.hpp"

namespace retrace {
namespace {

/// A failure spoils the picture unless the plan shows that its call cannot reach it.
void mark_spoilers(Player& player, std::vector<DriverMessage>& messages) {
  const std::vector<Failures::Failure>& failures = player.replayer().failures().all();
  if (failures.empty()) return;
  const ReplayTask& task = player.task();
  const Outline outline = outline_to_targets(task.trace, task.spec, player.outline().targets);
  const Plan plan = cached_plan({task.trace, task.spec, outline, outline.targets}, task.plan_cache);
  for (const auto& [message, call] : failures) {
    if (plan.verdict(call) != Plan::Verdict::leave_out) messages.at(message).spoils_picture = true;
  }
}

void take_pictures(HostLink& host, const Start& start) {
  const ReplayTask& task = start.replay;
  Player player(host, start, [&] {
    // MobileGL's rows name their call and their size, so their long traces need be read only once.
    const auto outline =
        task.fast_forward || task.time_frames ? std::nullopt : outline_unread(task.spec, task.targets());
    return outline ? Preparation{*outline} : prepare_for_targets(task);
  });
  DrawAuditor auditor(task);
  PictureTaker pictures(host, player);
  FrameTimer timer(player, pictures);
  ContentsReader contents(host, player);
  RefusalLister refusals(player);
  std::vector<Observer*> observers = {&pictures};
  if (!task.contents.empty()) observers.push_back(&contents);
  if (task.list_refused) observers.push_back(&refusals);
  if (task.list_draws || !task.leave_out.empty()) observers.push_back(&auditor);
  std::optional<ProgressMeter> meter;
  // The meter's thread would disturb the timer.
  observers.push_back(task.time_frames ? static_cast<Observer*>(&timer) : &meter.emplace(player));
  try {
    if (!player.play(observers, [&] { return pictures.is_done(); })) pictures.fail_short_of_target();
  } catch (const FailedUnderPlan&) {
    throw;
  } catch (const Error& error) {
    return host.send(Failed{error.what(), player.report()});
  }
  ReplayReport report = player.report();
  if (task.list_draws) report.frame_draws = auditor.draws();
  report.refused_calls = refusals.calls();
  report.frame_seconds = timer.seconds();
  mark_spoilers(player, report.messages);
  host.finish(std::move(report));
}

void identify(HostLink& host, const Start& start) {
  const std::unique_ptr<WindowSystem> system = open_window_system(start.driver);
  route_own_calls(*system, start.driver);
  GlReplayer replayer(*system, start.replay, {}, [&](const Context& context) { host.announce(context); });
  const auto open = [&](const Profile& profile) {
    replayer.windows().apply(window::CreateContext{.context = 1, .profile = profile});
    replayer.windows().apply(window::MakeCurrent{.context = 1, .draw = 1, .read = 1});
  };
  if (start.context) {
    const auto [es, version] = *start.context;
    open({.es = es, .major = version / 10, .minor = version % 10, .core = !es && version >= 32});
    return host.finish();
  }
  try {
    open({});
  } catch (const Error&) {  // Many drivers are ES only.
    open({.es = true, .major = 2});
  }
  host.finish();
}

}  // namespace

void run_task(HostLink& host, const Start& start) try {
  switch (start.task) {
    case Start::Task::pictures:
      return take_pictures(host, start);
    case Start::Task::identify:
      return identify(host, start);
    case Start::Task::list_devices:
      return host.send(list_vulkan_devices());
    case Start::Task::describe_egl:
      return host.send(describe_egl(start.driver));
    case Start::Task::bisect:
      return replay_for_bisect(host, start);
    case Start::Task::frame:
      return serve_frame(host, start);
    case Start::Task::timing:
      return time_frame(host, start);
  }
} catch (const FailedUnderPlan& error) {
  host.send(Failed{.message = error.what(), .under_plan = true});
} catch (const std::exception& error) {
  host.send(Failed{error.what()});
}

}  // namespace retrace
