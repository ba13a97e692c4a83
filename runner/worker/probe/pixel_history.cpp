#include <algorithm>

#include "base/json.hpp"
#include "gl/readback.hpp"
#include "probe/answers.hpp"

namespace retrace {
namespace {

Json values_of(const Pixels& pixel) {
  Json values = Json::array();
  for (int channel = 0; channel < pixel.channels; ++channel) {
    const double value = pixel.value(0, 0, channel);
    values.push_back(pixel.kind == Pixels::Kind::floats ? Json(value) : Json(static_cast<std::int64_t>(value)));
  }
  return values;
}

}  // namespace

Json pixel_answer(LiveFrame& frame, const FrameRender& render, const std::string& attachment, int x, int y,
                  const Experiments& experiments) {
  const std::string& name = attachment.empty() ? render.visible : attachment;
  const auto holds_pixel = [&](const FrameRender& candidate) {
    return std::any_of(candidate.attachments.begin(), candidate.attachments.end(), [&](const RenderTarget& target) {
      return target.name() == name && x < target.width && y < target.height;
    });
  };
  if (!holds_pixel(render))
    throw NotFound(fmt::format("render {} has no pixel {}, {} in '{}'", render.index, x, y, name));

  Json changes = Json::array();
  frame.run(frame.renders().size() - 1, experiments, [&](const FrameRender& seen, const std::function<void()>& draw) {
    if (seen.target != render.target || !holds_pixel(seen)) return draw();
    // A blit may enlarge the window, so the target is looked up each time.
    const auto read = [&] { return read_target(frame.windows(), frame.target_named(name), Rect{x, y, 1, 1}); };
    const Pixels before = read();
    draw();
    const Pixels after = read();
    if (before.data == after.data) return;
    const Call& call = frame.calls()[seen.last];
    changes.push_back({{"index", seen.index},
                       {"call", call.number},
                       {"function", call.name()},
                       {"before", values_of(before)},
                       {"after", values_of(after)}});
  });
  return {{"x", x}, {"y", y}, {"attachment", name}, {"changes", std::move(changes)}};
}

}  // namespace retrace
