#include "protocol/frame_task.hpp"

#include "base/json.hpp"
#include "player/frame_questions.hpp"
#include "player/worker_tasks.hpp"

namespace retrace {
namespace {

/// Not an Error, so that nothing on the way takes it for a fault of the frame.
struct Cancelled : std::exception {};

Json frame_facts(const LiveFrame& frame, const FrameChoice& choice, const DriverFacts& driver) {
  Json target_render;
  for (const FrameRender& render : frame.renders()) {
    if (!choice.call || frame.calls()[render.last].number <= *choice.call) target_render = render.index;
  }
  return {{"driver", driver},
          {"frame", frame.bounds().index},
          {"frames", frame.bounds().count},
          {"first_call", frame.calls().front().number},
          {"last_call", frame.bounds().last},
          {"render_count", frame.renders().size()},
          {"target_render", target_render},
          {"fast_forwarded", frame.fast_forwarded()},
          {"messages", messages_of(frame.messages())}};
}

/// Sends what `work` answers, or why it does not.
void reply(Caller& caller, const std::function<Json(Image&)>& work) {
  const auto refuse = [&](const char* kind, const char* message) {
    caller.send({{"type", "refused"}, {"kind", kind}, {"message", message}});
  };
  try {
    Image image;
    const Json packet = work(image);
    caller.send(packet, image);
  } catch (const Cancelled&) {
    refuse("cancelled", "a newer question took its place");
  } catch (const NotFound& error) {
    refuse("not_found", error.what());
  } catch (const BadRequest& error) {
    refuse("bad_request", error.what());
  } catch (const Error& error) {
    refuse("failed", error.what());
  }
}

}  // namespace

void run_frame_task(Caller& caller, const Json& request) {
  const auto libraries = request.value("libraries", Libraries());
  auto task = request.at("replay").get<ReplayTask>();
  const auto choice = request.at("frame").get<FrameChoice>();
  Display display(libraries.egl, libraries.gl);
  // Some drivers write their IR into the working folder.
  if (const std::string folder = request.value("folder", ""); !folder.empty()) {
    task.trace = fs::absolute(task.trace);
    if (!task.plan_cache.empty()) task.plan_cache = fs::absolute(task.plan_cache);
    fs::current_path(folder);
  }

  DriverFacts driver;
  std::optional<LiveFrame> frame;
  std::uint64_t calls = 0;
  const auto on_call = [&](const Call& call) {
    constexpr std::uint64_t kCallsPerLook = 32;
    caller.enter(call);
    if (frame && ++calls % kCallsPerLook == 0 && caller.has_spoken()) throw Cancelled();
  };
  const auto on_new_context = [&](const Context& context) {
    if (driver.renderer.empty()) driver = facts_of(context);
  };
  const auto packet_with = [&](const Json& answer) {
    return Json{{"type", "answer"}, {"answer", answer}, {"fallback", frame->fallback_reason()}};
  };
  const GlReplayer::Settings settings = settings_of(task, on_new_context);
  reply(caller, [&](Image&) {
    frame.emplace(display, FrameRequest{task.trace, choice.call, choice.frame, settings, task.fast_forward,
                                        task.plan_cache, on_call});
    return packet_with(frame_facts(*frame, choice, driver));
  });
  for (Json question; caller.receive(question);) {
    if (!frame || question.at("type") != "question") continue;
    reply(caller, [&](Image& image) { return packet_with(answer_question(*frame, question, image)); });
  }
}

}  // namespace retrace
