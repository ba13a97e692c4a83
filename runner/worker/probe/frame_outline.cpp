#include "base/json.hpp"
#include "probe/answers.hpp"

namespace retrace {
namespace {

std::string summary_of(LiveFrame& frame, const FrameRender& render) {
  const std::string rest = fmt::format(" ... {}()", frame.calls()[render.last].name());
  return summary_of(frame.reader(), frame.calls()[render.first]) + (render.last == render.first ? "" : rest);
}

}  // namespace

Json renders_answer(LiveFrame& frame) {
  constexpr const char* kKinds[] = {"", "draw", "clear", "blit", "dispatch"};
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
  for (const Call& call : std::span(frame.calls()).subspan(first, render.last + 1 - first)) {
    Json arguments = Json::array();
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      arguments.push_back({{"name", parameter_name(call, i)}, {"value", frame.reader().describe(call[i])}});
    }
    calls.push_back({{"call", call.number},
                     {"function", call.name()},
                     {"arguments", std::move(arguments)},
                     {"result", call.result.is_null() ? Json() : Json(frame.reader().describe(call.result))}});
  }
  return {{"calls", std::move(calls)}};
}

}  // namespace retrace
