#include "driver/formats/apitrace_tools.hpp"

#include "image/png.hpp"

namespace retrace {

CallNumber last_listed_frame(ToolRunner& tools, const Strings& apitrace) {
  std::optional<CallNumber> last;
  for (const std::string& line : split(tools.run(apitrace, {"dump", "--calls=frame", tools.trace()}), '\n')) {
    const auto number = parse_integer(line.substr(0, line.find(' ')));
    if (number && *number >= 0) last = *number;
  }
  if (!last) fail_at({tools.trace()}, "apitrace finds no call in it that ends a frame");
  return *last;
}

bool read_eglretrace_option(const std::string& option, ReplaySpec& spec) {
  const std::int64_t samples = parse_integer(option.substr(option.find('=') + 1)).value_or(-1);
  if (option == "--singlethread") {
    spec.single_thread = true;
  } else if (option == "--snapshot-force-backbuffer") {
    spec.snapshot_window = true;
  } else if (option.starts_with("--samples=") && samples >= 0 && samples <= 64) {
    spec.window_samples = static_cast<int>(samples);
  } else {
    return false;
  }
  return true;
}

void take_snapshots(ToolRunner& tools, const Strings& retracer, const std::vector<CallNumber>& calls,
                    const Environment& environment) {
  Session& session = tools.session();
  const fs::path prefix = session.scratch() / "snapshot-";
  Strings arguments = {"--headless", fmt::format("--snapshot={}", fmt::join(calls, ",")),
                       fmt::format("--snapshot-prefix={}", prefix)};
  if (session.job().task.spec.snapshot_window) arguments.emplace_back("--snapshot-force-backbuffer");
  if (const int samples = session.job().task.spec.window_samples.value_or(0); samples > 0) {
    arguments.push_back(fmt::format("--samples={}", samples));
  }
  arguments.push_back(tools.trace());
  tools.run(retracer, arguments, environment);
  for (const CallNumber call : calls) {
    const fs::path file = fmt::format("{}{:010}.png", prefix, call);
    if (!fs::exists(file)) {
      fail_at({tools.trace()}, "{} exited with 0 but made no picture of call {}, which the trace may not reach",
              retracer.front(), call);
    }
    session.result().pictures[call] = read_png_with_alpha(file);
  }
}

Environment eglretrace_environment(ToolRunner& tools) {
  const std::string platform = tools.variable("WAFFLE_PLATFORM").value_or("surfaceless_egl");
  if (platform == "glx" || platform == "x11_egl") tools.provide_display();
  return {{"WAFFLE_PLATFORM", platform}};
}

std::vector<std::int64_t> gpu_frame_times(ToolRunner& tools, std::int64_t loops) {
  const Strings eglretrace = tools.command(kEglretrace);
  const std::string output = tools.run(eglretrace,
                                       {"--headless", "--benchmark", "--singlethread", fmt::format("--loop={}", loops),
                                        "--pframes", "opengl:GPU Duration", tools.trace()},
                                       eglretrace_environment(tools));
  std::vector<std::int64_t> times;
  for (const std::string& line : split(output, '\n')) {
    const Strings fields = split(line, '\t');
    if (fields.size() < 2 || fields[0] != "frame") continue;
    if (const auto time = parse_integer(trim(fields[1]))) times.push_back(*time);
  }
  return times;
}

}  // namespace retrace
