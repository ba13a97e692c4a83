#include "probe/views.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gl/readback.hpp"
#include "probe/pipeline_state.hpp"

namespace retrace {
namespace {

using Draw = std::function<void()>;
using TargetAspect = RenderTarget::Aspect;

/// Each fragment multiplies its pixel by this. Blending can do that whatever the shader writes, so counting needs no
/// shader of ours, and works for fixed function too.
constexpr double kDimming = 0.8;

void clear_whole(const Features& features, const RenderTarget& target, GLfloat level) {
  Restorer restorer;
  use_plain_blits(features, restorer);
  override_state("color.mask", {1, 1, 1, 1}, restorer);
  override_state("depth.write", {1}, restorer);
  const auto set_for_now = [&](GLenum query, const std::array<GLfloat, 4>& value,
                               void (*set)(const std::array<GLfloat, 4>&)) {
    std::array<GLfloat, 4> before{};
    glGetFloatv(query, before.data());
    set(value);
    restorer.at_end([=] { set(before); });
  };
  if (target.aspect == TargetAspect::color) {
    set_for_now(GL_COLOR_CLEAR_VALUE, {level, level, level, level},
                [](const auto& v) { glClearColor(v[0], v[1], v[2], v[3]); });
    glClear(GL_COLOR_BUFFER_BIT);
  } else if (target.aspect == TargetAspect::depth) {
    set_for_now(GL_DEPTH_CLEAR_VALUE, {1}, [](const auto& v) { glClearDepthf(v[0]); });
    glClear(GL_DEPTH_BUFFER_BIT);
  } else {
    override_state("stencil.write_mask", {-1}, restorer);
    restorer.set(GL_STENCIL_CLEAR_VALUE, 0, glClearStencil);
    glClear(GL_STENCIL_BUFFER_BIT);
  }
}

/// Runs a render without its writes to this aspect. Its other writes stay, so later renders are hidden as before.
void draw_unseen(const FrameRender& render, TargetAspect aspect, const Draw& draw) {
  if (render.kind == Render::blit) return;  // Blits heed no mask.
  Restorer restorer;
  if (aspect == TargetAspect::color) override_state("color.mask", {0, 0, 0, 0}, restorer);
  if (aspect == TargetAspect::depth) override_state("depth.write", {0}, restorer);
  if (aspect == TargetAspect::stencil) {
    override_state("stencil.write_mask", {0}, restorer);
    override_state("stencil.back_write_mask", {0}, restorer);
  }
  draw();
}

/// Clears the target to `level` before the first selected render, lets `draw_selected` run those, and hides the rest.
Pixels isolate(LiveFrame& frame, const FrameRender& last, const RenderTarget& shown,
               const std::set<std::size_t>& selected, GLfloat level, const Experiments& experiments,
               const LiveFrame::Visitor& draw_selected) {
  Pixels pixels;
  bool cleared = false;
  frame.run(last.index, experiments, [&](const FrameRender& render, const Draw& draw) {
    const bool is_selected = selected.contains(render.index);
    if (render.target != last.target || (!cleared && !is_selected && render.index != last.index)) return draw();
    if (!std::exchange(cleared, true)) clear_whole(frame.context().features, shown, level);
    is_selected ? draw_selected(render, draw) : draw_unseen(render, shown.aspect, draw);
    if (render.index == last.index) pixels = read_target(frame.windows(), frame.target_named(shown.name()));
  });
  return pixels;
}

bool can_count_in(const RenderTarget& target) {
  return target.aspect == TargetAspect::color && target.component_type != GL_INT &&
         target.component_type != GL_UNSIGNED_INT;
}

/// The fragments of the selected draws, by pixel from the top left.
std::vector<int> count_fragments(LiveFrame& frame, const FrameRender& last, const RenderTarget& shown,
                                 const std::set<std::size_t>& selected, const Experiments& experiments) {
  bool is_encoded = false;
  const Pixels left =
      isolate(frame, last, shown, selected, 1, experiments, [&](const FrameRender& render, const Draw& draw) {
        if (render.kind != Render::draw) return draw_unseen(render, TargetAspect::color, draw);
        const bool is_srgb = shown.internal_format == GL_SRGB8_ALPHA8 || shown.internal_format == GL_SRGB8;
        is_encoded = is_srgb && (frame.context().features.profile.es || glIsEnabled(GL_FRAMEBUFFER_SRGB) == GL_TRUE);
        Restorer restorer;
        override_state("blend.enabled", {1}, restorer);
        override_state("blend.color", {kDimming, kDimming, kDimming, kDimming}, restorer);
        override_state("blend.equation_rgb", {GL_FUNC_ADD}, restorer);
        override_state("blend.src_rgb", {GL_ZERO}, restorer);
        override_state("blend.dst_rgb", {GL_CONSTANT_COLOR}, restorer);
        override_state("color.mask", {1, 1, 1, 1}, restorer);
        draw();
      });
  std::array<int, 256> count_of{};
  for (int level = 0; level < 256; ++level) {
    const double share = std::max(level, 1) / 255.0;
    count_of[level] =
        static_cast<int>(std::lround(std::log(is_encoded ? std::pow(share, 2.2) : share) / std::log(kDimming)));
  }
  const Image image = left.to_image();
  std::vector<int> counts(image.pixels.size() / 3);
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = count_of[image.pixels[i * 3]];
  return counts;
}

/// Where blending cannot count, the pixels whose value a selected render changed stand in.
std::vector<int> count_changes(LiveFrame& frame, const FrameRender& last, const RenderTarget& shown,
                               const std::set<std::size_t>& selected, const Experiments& experiments) {
  std::vector<int> counts(static_cast<std::size_t>(shown.width) * shown.height);
  frame.run(last.index, experiments, [&](const FrameRender& render, const Draw& draw) {
    if (render.target != last.target || !selected.contains(render.index)) return draw();
    const RenderTarget target = frame.target_named(shown.name());
    const Pixels before = read_target(frame.windows(), target);
    draw();
    const Pixels after = read_target(frame.windows(), target);
    const std::size_t size = after.data.size() / after.width / after.height;
    for (std::size_t i = 0; i < counts.size() && target.width == shown.width && target.height == shown.height; ++i) {
      const std::size_t flipped = (shown.height - 1 - i / shown.width) * shown.width + i % shown.width;
      counts[flipped] +=
          std::equal(&before.data[i * size], &before.data[i * size] + size, &after.data[i * size]) ? 0 : 1;
    }
  });
  return counts;
}

Image overdraw_picture(const RenderTarget& shown, const std::vector<int>& counts) {
  constexpr std::uint8_t kHeat[][3] = {{0, 0, 0},     {30, 70, 200}, {30, 170, 70}, {235, 220, 40}, {245, 140, 20},
                                       {225, 30, 30}, {225, 30, 30}, {225, 30, 30}, {255, 255, 255}};
  Image image = Image::blank(shown.width, shown.height);
  for (std::size_t i = 0; i < counts.size(); ++i) std::copy_n(kHeat[std::min(counts[i], 8)], 3, &image.pixels[i * 3]);
  return image;
}

}  // namespace

Image stretched(const Pixels& pixels) {
  const int channels = std::min(pixels.channels, 3);
  const auto each_value = [&](const auto& use) {
    for (int y = 0; y < pixels.height; ++y) {
      for (int x = 0; x < pixels.width; ++x) {
        for (int channel = 0; channel < 3; ++channel) use(x, y, channel, pixels.value(x, y, channel % channels));
      }
    }
  };
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  each_value([&](int, int, int, double value) {
    if (!std::isfinite(value)) return;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  });
  if (least >= greatest) return pixels.to_image();
  Image image = Image::blank(pixels.width, pixels.height);
  each_value([&](int x, int y, int channel, double value) {
    const double share = (value - least) / (greatest - least);
    image.at(x, y)[channel] = share > 0 ? static_cast<std::uint8_t>(std::min(share, 1.0) * 255) : 0;
  });
  return image;
}

Image view_after(LiveFrame& frame, const FrameRender& render, const ViewRequest& request,
                 const Experiments& experiments) {
  using View = ViewRequest::View;
  const auto picture_of = [&](const Pixels& pixels) { return request.stretch ? stretched(pixels) : pixels.to_image(); };
  const auto as_drawn = [&] { return picture_of(frame.pixels_after(render, request.attachment, experiments)); };
  const std::string& name = request.attachment.empty() ? render.visible : request.attachment;
  const auto shown = std::find_if(render.attachments.begin(), render.attachments.end(),
                                  [&](const RenderTarget& target) { return target.name() == name; });
  if (request.view == View::drawn || shown == render.attachments.end()) return as_drawn();
  if (request.view == View::only) {
    return picture_of(isolate(frame, render, *shown, request.selected, 0, experiments,
                              [](const FrameRender&, const Draw& draw) { draw(); }));
  }

  const bool all_draw = std::all_of(request.selected.begin(), request.selected.end(),
                                    [&](std::size_t index) { return frame.renders()[index].kind == Render::draw; });
  const auto count =
      can_count_in(*shown) && (all_draw || request.view == View::overdraw) ? count_fragments : count_changes;
  const auto counts = [&] { return count(frame, render, *shown, request.selected, experiments); };
  if (request.view == View::overdraw) return overdraw_picture(*shown, counts());

  const std::string covered = frame.remember("covered", [&] {
    std::string marks;
    for (const int fragments : counts()) marks += fragments > 0 ? 'x' : ' ';
    return marks;
  });
  Image image = as_drawn();
  constexpr std::uint8_t kMagenta[] = {255, 0, 255};
  for (std::size_t i = 0; i < covered.size(); ++i) {
    if (covered[i] != ' ') std::copy_n(kMagenta, 3, &image.pixels[i * 3]);
  }
  return image;
}

}  // namespace retrace
