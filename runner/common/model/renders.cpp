#include "model/renders.hpp"

namespace retrace {

RenderPart RenderTracker::follow(const Call& call) {
  const auto [bracket, kind] = meanings_.get(call, [](const std::string& name) {
    const Function* function = find_function(name);
    return std::pair(name == "glBegin"     ? Bracket::begin
                     : name == "glEnd"     ? Bracket::end
                     : name == "glNewList" ? Bracket::new_list
                     : name == "glEndList" ? Bracket::end_list
                                           : Bracket::none,
                     function != nullptr ? function->render : Render::none);
  });
  Inside& inside = inside_[call.thread];
  if (inside != Inside::nothing) {
    const bool ends = bracket == (inside == Inside::primitive ? Bracket::end : Bracket::end_list);
    const bool draws = inside != Inside::compiled_list;
    if (ends) inside = Inside::nothing;
    return draws ? RenderPart{Render::draw, false, ends} : RenderPart();
  }
  constexpr std::int64_t kCompileAndExecute = 0x1301;
  if (bracket == Bracket::begin) inside = Inside::primitive;
  if (bracket == Bracket::new_list)
    inside = call[1].integer() == kCompileAndExecute ? Inside::executed_list : Inside::compiled_list;
  if (inside == Inside::primitive || inside == Inside::executed_list) return {Render::draw, true, false};
  return bracket == Bracket::none && kind != Render::none ? RenderPart{kind, true, true} : RenderPart();
}

void follow_markers(const Call& call, Strings& groups) {
  const std::string& name = call.name();
  if (name.starts_with("glPushDebugGroup") || name == "glPushGroupMarkerEXT") {
    groups.emplace_back(call[call.arguments.size() - 1].bytes());
  } else if ((name.starts_with("glPopDebugGroup") || name == "glPopGroupMarkerEXT") && !groups.empty()) {
    groups.pop_back();
  }
}

std::string parameter_name(const Call& call, std::size_t index) {
  return index < call.signature->parameters.size() ? call.signature->parameters[index] : std::to_string(index);
}

std::string summary_of(const TraceReader& reader, const Call& call) {
  Strings arguments;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    arguments.push_back(fmt::format("{} = {}", parameter_name(call, i), reader.describe(call[i])));
  }
  return fmt::format("{}({})", call.name(), join(arguments, ", "));
}

}  // namespace retrace
