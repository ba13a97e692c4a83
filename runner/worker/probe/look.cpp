#include "probe/look.hpp"

namespace retrace {
namespace {

/// Nothing can be asked in the middle of a list. So its calls that set state run by themselves, and its draws do not.
void look_into_list(LiveFrame& frame, const std::vector<ListedCall>& calls, std::size_t draw,
                    const std::function<void(const NextDraw&)>& look) {
  NextDraw next{.is_listed = true};
  for (const ListedCall& listed : calls) {
    if (listed.draw) next.list_draws.push_back(listed.call);
  }
  if (draw > 0 && draw >= next.list_draws.size())
    throw NotFound(fmt::format("there is no draw {}: the list has {}", draw, next.list_draws.size()));

  auto unplayed = calls.begin();
  const auto play_until = [&](std::optional<std::size_t> stop) {
    for (; unplayed != calls.end() && !(stop && unplayed->draw == stop); ++unplayed) {
      next.has_listed_program |= unplayed->call->name().starts_with("glUseProgram");
      if (!unplayed->only_draws) frame.play_listed(*unplayed->call);
    }
  };
  play_until(draw);
  if (unplayed != calls.end()) {
    const Render kind = find_function(unplayed->call->name())->render;
    if (kind != Render::none) next.kind = kind;
  }
  look(next);
  play_until({});  // The list may pop what it pushed.
}

}  // namespace

void look_at(LiveFrame& frame, const DrawChoice& choice, const Experiments& experiments,
             const std::function<void(const NextDraw&)>& look) {
  frame.run(choice.render.index, experiments, [&](const FrameRender& seen, const std::function<void()>& draw) {
    if (seen.index != choice.render.index) return draw();
    const std::optional<std::vector<ListedCall>> listed = choice.draw ? frame.list_calls(seen) : std::nullopt;
    if (listed) return look_into_list(frame, *listed, *choice.draw, look);
    if (choice.draw > 0U) throw NotFound(fmt::format("render {} calls no display list", seen.index));
    look({seen.kind});
  });
}

}  // namespace retrace
