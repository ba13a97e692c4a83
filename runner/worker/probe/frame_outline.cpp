#include "base/json.hpp"
#include "probe/answers.hpp"

namespace retrace {
namespace {

std::string summary_of(LiveFrame& frame, const FrameRender& render) {
  const std::string rest = fmt::format(" ... {}()", frame.calls()[render.last].name());
  return summary_of(frame.reader(), frame.calls()[render.first]) + (render.last == render.first ? "" : rest);
}

Json call_json(LiveFrame& frame, const Call& call) {
  Json arguments = Json::array();
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    arguments.push_back({{"name", parameter_name(call, i)}, {"value", frame.reader().describe(call[i])}});
  }
  return {{"call", call.number},
          {"function", call.name()},
          {"arguments", std::move(arguments)},
          {"result", call.result.is_null() ? Json() : Json(frame.reader().describe(call.result))}};
}

}  // namespace

Json renders_answer(LiveFrame& frame) {
  constexpr const char* kKinds[] = {"call", "draw", "clear", "blit", "dispatch"};
  Json renders = Json::array();
  for (const FrameRender& render : frame.renders()) {
    Json attachments = Json::array();
    for (const RenderTarget& target : render.attachments) {
      attachments.push_back({{"name", target.name()},
                             {"format", target.format_name()},
                             {"width", target.width},
                             {"height", target.height},
                             {"samples", target.samples}});
    }
    const Call& call = frame.calls()[render.last];
    renders.push_back({{"index", render.index},
                       {"call", call.number},
                       {"function", call.name()},
                       {"kind", kKinds[static_cast<int>(render.kind)]},
                       {"summary", summary_of(frame, render)},
                       {"crashes", render.crashes},
                       {"groups", render.groups},
                       {"framebuffer", render.framebuffer},
                       {"program", render.program},
                       {"target", render.target},
                       {"visible", render.visible.empty() ? Json() : Json(render.visible)},
                       {"attachments", std::move(attachments)}});
  }
  return {{"renders", std::move(renders)}};
}

Json calls_answer(LiveFrame& frame, const FrameRender& render) {
  Json calls = Json::array();
  const std::size_t first = render.index == 0 ? 0 : frame.renders()[render.index - 1].last + 1;
  for (const Call& call : std::span(frame.calls()).subspan(first, render.last + 1 - first))
    calls.push_back(call_json(frame, call));
  Json answer = {{"calls", std::move(calls)}};
  if (!frame.calls()[render.first].name().starts_with("glCallList")) return answer;

  // What a list holds can change within the frame.
  frame.run(render.index, {}, [&](const FrameRender& seen, const std::function<void()>& draw) {
    if (seen.index != render.index) return draw();
    constexpr std::size_t kMostListed = 100'000;
    const std::vector<ListedCall> listed = frame.list_calls(render).value_or(std::vector<ListedCall>());
    answer["list_length"] = listed.size();
    Json& list = answer["list"] = Json::array();
    for (const ListedCall& entry : std::span(listed).first(std::min(listed.size(), kMostListed))) {
      list.push_back(call_json(frame, *entry.call));
      list.back().update({{"depth", entry.depth}, {"draw", entry.draw}});
    }
  });
  return answer;
}

}  // namespace retrace
