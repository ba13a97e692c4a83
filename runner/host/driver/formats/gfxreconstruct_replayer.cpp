#include <algorithm>

#include "driver/formats/tool_runner.hpp"
#include "image/bmp.hpp"

namespace retrace {
namespace {

constexpr OutsideTool kGfxreconReplay{"gfxrecon-replay", "gfxrecon-replay", "replays .gfxr captures",
                                      "install the package gfxreconstruct"};
constexpr OutsideTool kGfxreconInfo{"gfxrecon-info", "gfxrecon-info", "counts the frames of .gfxr captures",
                                    "install the package gfxreconstruct"};
constexpr OutsideTool kXvfb{"Xvfb", "Xvfb", "is the display for .gfxr and .trace-dxgi files where there is none",
                            "install the package xvfb"};

/// Gives the replay a window system, and returns the arguments that choose it, unless the user's already do.
Strings choose_window_system(ToolRunner& runner, const Strings& command) {
  const auto option = std::ranges::find(command, "--wsi");
  const bool chosen = std::distance(option, command.end()) > 1;
  if (!chosen || contains(Strings{"auto", "xlib", "xcb"}, option[1])) runner.provide_display();
  if (chosen || (runner.variable("WAYLAND_DISPLAY") && !runner.variable("DISPLAY"))) return {};
  return {"--wsi", "xlib"};  // The default one hangs on an X server without a window manager.
}

class GfxreconstructReplayer : public Replayer {
 public:
  Traits traits() const override { return {.name = "gfxreconstruct", .extension = ".gfxr"}; }

  std::optional<CallNumber> last_frame(Session& session) const override {
    ToolRunner runner(session);
    constexpr std::string_view kLabel = "Total frames:";
    const std::string output = runner.run(runner.command(kGfxreconInfo), {runner.trace()});
    const std::size_t label = output.find(kLabel);
    if (label == std::string::npos) {
      fail_at({runner.trace()}, "gfxrecon-info cannot read it: {}", trim(output.substr(0, output.find('\n'))));
    }
    const std::string_view rest = trim(std::string_view(output).substr(label + kLabel.size()));
    const std::int64_t frames = parse_integer(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(0);
    if (frames == 0) fail_at({runner.trace()}, "gfxrecon-info finds no frame in it");
    return frames;
  }

  void take_pictures(Session& session, const std::vector<CallNumber>& frames) const override {
    ToolRunner runner(session);
    const Driver& driver = session.job().driver;
    if (!driver.uses_vulkan) {
      fail_at({runner.trace()}, "is a Vulkan capture, which runs on DirectVulkan and not on {}", driver.backend);
    }
    if (frames.front() == 0) fail_at({runner.trace()}, "there is no frame 0: GFXReconstruct counts from 1");
    const Strings command = runner.command(kGfxreconReplay);
    Strings arguments = choose_window_system(runner, command);
    arguments.insert(arguments.end(), {"--screenshots", fmt::format("{}", fmt::join(frames, ",")), "--screenshot-dir",
                                       session.scratch(), runner.trace()});
    runner.run_on_vulkan(command, arguments);
    for (const CallNumber frame : frames) {
      const fs::path file = session.scratch() / fmt::format("screenshot_frame_{}.bmp", frame);
      if (!fs::exists(file)) {
        fail_at({runner.trace()}, "{} exited with 0 but made no picture of frame {}, which the capture may not reach",
                command.front(), frame);
      }
      session.result().pictures[frame] = read_bmp(file);
    }
  }

  std::vector<Tool> tools() const override {
    const ToolSettings settings;
    return {settings.describe(kGfxreconReplay),
            settings.describe(kGfxreconInfo),
            {kXvfb.key, kXvfb.purpose, find_program(kXvfb.program), kXvfb.remedy}};
  }
};

}  // namespace

std::unique_ptr<Replayer> gfxreconstruct_replayer() { return std::make_unique<GfxreconstructReplayer>(); }

}  // namespace retrace
