#include "base/json.hpp"
#include "driver/driver_run.hpp"
#include "driver/formats/tool_runner.hpp"
#include "image/png.hpp"
#include "manifest/renderdoc_api.hpp"

namespace retrace {

/// The text of renderdoc_pictures.py.
std::string_view renderdoc_script();

namespace {

// Distributions ship RenderDoc's replay interface as a module for their own Python only.
constexpr OutsideTool kRenderdocPython{"renderdoc_python", "/usr/bin/python3", "replays .rdc captures with RenderDoc",
                                       "install the package python3-renderdoc"};

Image read_saved_picture(const fs::path& folder, const Json& entry) {
  const fs::path file = folder / entry.at("file").get<std::string>();
  if (file.extension() == ".png") return read_png_with_alpha(file);
  const std::string bytes = read_file(file);
  Image picture{.width = entry.at("width"), .height = entry.at("height"), .channels = 4};
  if (bytes.empty() || bytes.size() != std::size_t{4} * picture.width * picture.height) {
    fail("RenderDoc gave {} bytes for a picture of {}x{}", bytes.size(), picture.width, picture.height);
  }
  picture.pixels.assign(bytes.begin(), bytes.end());
  return picture;
}

void prove_renderdocs_driver(ToolRunner& runner, const std::string& api, const Json& logged) {
  DriverFacts facts = logged;
  if (api == "Vulkan") {
    if (!facts.renderer.empty()) runner.prove_vulkan_device(facts.renderer);
  } else if (facts.renderer.empty()) {
    runner.session().identify_driver();
  } else {
    facts.api = api == "OpenGLES" ? "OpenGL ES" : api;
    runner.session().driver().prove_renderer(facts);
    runner.session().result().report.driver = facts;
  }
}

class RenderdocReplayer : public Replayer {
 public:
  Traits traits() const override { return {.name = "renderdoc", .extension = ".rdc"}; }

  std::optional<CallNumber> last_frame(Session&) const override { return std::nullopt; }

  void take_pictures(Session& session, const std::vector<CallNumber>& events) const override {
    ToolRunner runner(session);
    const Driver& driver = session.job().driver;
    if (!driver.uses_vulkan && !driver.follows_environment && renderdoc_api(runner.trace()) == "Vulkan") {
      fail_at({runner.trace()}, "is a Vulkan capture, which runs on DirectVulkan and not on {}", driver.backend);
    }
    const fs::path& folder = session.scratch();
    const fs::path script = folder / "renderdoc_pictures.py";
    write_file(script, renderdoc_script());
    Strings arguments = {script, runner.trace(), folder};
    for (const CallNumber event : events) arguments.push_back(std::to_string(event));
    const Strings python = runner.command(kRenderdocPython);
    runner.run(python, arguments, {{"EGL_PLATFORM", runner.variable("EGL_PLATFORM").value_or("surfaceless")}});

    const fs::path answer_file = folder / "answer.json";
    if (!fs::exists(answer_file)) fail_at({runner.trace()}, "{} exited with 0 but made no picture", python.front());
    const Json answer = Json::parse(read_file(answer_file));
    if (answer.contains("error")) fail_at({runner.trace()}, "{}", answer["error"].get<std::string>());
    prove_renderdocs_driver(runner, answer.at("api"), answer.at("driver"));
    for (const Json& entry : answer.at("pictures")) {
      session.result().pictures[entry.at("event")] = read_saved_picture(folder, entry);
    }
  }

  std::vector<Tool> tools() const override {
    const ToolSettings settings;
    Tool tool = settings.describe(kRenderdocPython);
    if (tool.found) {
      Launch launch{.command = settings.command(kRenderdocPython), .folder = "/"};
      launch.command.front() = *tool.found;
      launch.command.insert(launch.command.end(), {"-c", "from renderdoc import OpenCaptureFile"});
      const Finished import = run_program(launch, Seconds(120));
      if (!import.status || !import.status->succeeded()) tool.found.reset();
    }
    return {tool};
  }
};

}  // namespace

std::unique_ptr<Replayer> renderdoc_replayer() { return std::make_unique<RenderdocReplayer>(); }

}  // namespace retrace
