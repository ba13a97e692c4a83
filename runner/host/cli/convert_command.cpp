#include "compat/mesa/convert.hpp"

#include <memory>

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "report/text.hpp"

namespace retrace {
namespace {

class ConversionLines : public RunObserver {
 public:
  void row_done(const Row& row, const Result& result) override {
    const bool passed = result.status == Status::pass;
    fmt::print("{} {}{}\n", passed ? "golden   " : "NO GOLDEN", printable(row.case_name),
               passed ? "" : ": " + printable(result.message));
    std::fflush(stdout);
    failures += passed ? 0 : 1;
  }

  int failures = 0;
};

int run_conversion(const Conversion& conversion) {
  ConversionLines lines;
  const std::size_t count = convert_traces_yml(conversion, lines).size();
  fmt::print("Wrote {}. Cases: {}; with a golden: {}.\n", conversion.manifest, count, count - lines.failures);
  if (lines.failures == 0) return kExitPassed;
  fmt::print("To take this driver's pictures for the others: {}\n",
             shell_line({"retrace", "run", conversion.manifest, "--update-goldens=missing"}));
  return kExitFailed;
}

}  // namespace

Command convert_command() {
  const auto conversion = std::make_shared<Conversion>();
  Command command{.name = "convert",
                  .summary = "Turn piglit's traces.yml into a manifest with SSIM goldens",
                  .examples = {"retrace convert traces.yml --device-name gl-vmware-llvmpipe -o cases.yaml"},
                  .run = [conversion] { return run_conversion(*conversion); }};
  command.positional("TRACES_YML", conversion->traces_yml, "The file to convert, in either dialect").required();
  command.option("-o,--output", "FILE", conversion->manifest, "The manifest to write (default: cases.yaml)");
  command.option("--goldens", "DIR", conversion->goldens, "Where goldens go (default: goldens/ beside the manifest)");
  command.flag("--force", conversion->overwrite, "Replace a manifest and goldens that exist");
  command.option("-j,--jobs", "N", conversion->jobs, "How many traces to replay at a time (default: 1)");
  add_load_options(command, conversion->load);
  return command;
}

}  // namespace retrace
