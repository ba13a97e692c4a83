#include "base/json.hpp"
#include "tasks/frame_questions.hpp"
#include "tasks/tasks.hpp"

namespace retrace {
namespace {

/// Not an Error, so that nothing on the way takes it for a fault of the frame.
struct Cancelled {};

FrameOpened describe(const LiveFrame& frame, const FrameChoice& choice, const DriverFacts& driver) {
  FrameOpened opened{{.driver = driver,
                      .frame = frame.bounds().index,
                      .frames = frame.bounds().count,
                      .first_call = frame.calls().front().number,
                      .last_call = frame.calls().back().number,
                      .render_count = frame.renders().size(),
                      .fast_forwarded = frame.fast_forwarded(),
                      .messages = frame.messages()},
                     {},
                     frame.fallback_reason()};
  for (const FrameRender& render : frame.renders()) {
    if (!choice.call || frame.calls()[render.last].number <= *choice.call) opened.facts.target_render = render.index;
    opened.picture_hashes.push_back(render.picture_hash);
  }
  return opened;
}

/// What `work` answers, or why it does not.
Message answer_or_refusal(const std::function<Message()>& work) {
  try {
    return work();
  } catch (const FailedUnderPlan&) {
    throw;
  } catch (const Cancelled&) {
    return Refused{"cancelled", "a newer question took its place"};
  } catch (const NotFound& error) {
    return Refused{"not_found", error.what()};
  } catch (const BadRequest& error) {
    return Refused{"bad_request", error.what()};
  } catch (const Error& error) {
    return Refused{"failed", error.what()};
  }
}

Answer answer(LiveFrame& frame, const Question& question) {
  frame.question_notes = question.notes;
  Answer made;
  if (const Json json = answer_question(frame, question, made.image); !json.is_null()) made.json = json_text(json, -1);
  made.fallback = frame.fallback_reason();
  return made;
}

}  // namespace

void serve_frame(HostLink& host, const Start& start) {
  std::optional<LiveFrame> frame;
  try {
    Message opened = answer_or_refusal([&] {
      frame.emplace(host, start).open();
      host.describe_process();
      return describe(*frame, start.frame.choice, host.driver());
    });
    const bool is_open = std::holds_alternative<FrameOpened>(opened);
    host.send(std::move(opened));
    if (!is_open) return;

    frame->on_call = [&host, calls = 0U]() mutable {
      constexpr unsigned kCallsPerLook = 32;
      if (++calls % kCallsPerLook == 0 && host.has_spoken()) throw Cancelled();
    };
    while (true) {
      const Message message = host.receive();
      if (const auto* question = std::get_if<Question>(&message))
        host.send(answer_or_refusal([&] { return answer(*frame, *question); }));
    }
  } catch (const NeedsFreshReplay&) {
    host.send(FrameSpent{frame->notes(), frame->question_notes});
  }
}

}  // namespace retrace
