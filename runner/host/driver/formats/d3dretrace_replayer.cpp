#include "driver/formats/apitrace_tools.hpp"

namespace retrace {
namespace {

constexpr OutsideTool kWine{"wine", "wine", "runs apitrace's d3dretrace.exe for .trace-dxgi files",
                            "install the package wine and apitrace for Windows"};
// Wine looks these two up, so their paths may be those of Windows.
constexpr OutsideTool kWineApitrace{"wine_apitrace", "apitrace"};
constexpr OutsideTool kWineD3dretrace{"wine_d3dretrace", "d3dretrace"};

Strings under_wine(const ToolRunner& runner, const OutsideTool& tool) {
  Strings words = runner.command(kWine);
  for (const std::string& word : runner.settings().command(tool)) words.push_back(word);
  return words;
}

class D3dretraceReplayer : public Replayer {
 public:
  Traits traits() const override { return {.name = "d3dretrace", .extension = ".trace-dxgi"}; }

  std::optional<CallNumber> last_frame(Session& session) const override {
    ToolRunner runner(session);
    return last_listed_frame(runner, under_wine(runner, kWineApitrace));
  }

  void take_pictures(Session& session, const std::vector<CallNumber>& calls) const override {
    ToolRunner runner(session);
    const Strings d3dretrace = under_wine(runner, kWineD3dretrace);
    // Wine draws with GL or, where DXVK is installed, with Vulkan, and does not say which.
    if (!session.job().driver.follows_environment) session.identify_driver();
    runner.provide_display();
    take_snapshots(runner, d3dretrace, calls, {});
  }

  std::vector<Tool> tools() const override { return {ToolSettings().describe(kWine)}; }
};

}  // namespace

std::unique_ptr<Replayer> d3dretrace_replayer() { return std::make_unique<D3dretraceReplayer>(); }

}  // namespace retrace
