#include "driver/formats/apitrace_tools.hpp"

namespace retrace {
namespace {

constexpr OutsideTool kApitrace{"apitrace", "apitrace", "finds the last frame for eglretrace",
                                "install the package apitrace"};

class ApitraceReplayer : public Replayer {
 public:
  Traits traits() const override { return {.name = "apitrace", .extension = ".trace", .is_default = false}; }

  std::optional<CallNumber> last_frame(Session& session) const override {
    ToolRunner runner(session);
    return last_listed_frame(runner, runner.command(kApitrace));
  }

  void take_pictures(Session& session, const std::vector<CallNumber>& calls) const override {
    ToolRunner runner(session);
    Strings eglretrace = runner.command(kEglretrace);
    eglretrace.insert(eglretrace.end(), {"--benchmark", "--singlethread"});
    session.identify_driver();
    take_snapshots(runner, eglretrace, calls, eglretrace_environment(runner));
  }

  std::vector<Tool> tools() const override {
    const ToolSettings settings;
    return {settings.describe(kEglretrace), settings.describe(kApitrace)};
  }
};

}  // namespace

std::unique_ptr<Replayer> apitrace_replayer() { return std::make_unique<ApitraceReplayer>(); }

}  // namespace retrace
