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
    unsupported += row.trace.unsupported.empty() ? 0 : 1;
    is_unchecked |= passed && !row.expected.checksum;
  }

  int failures = 0;
  int unsupported = 0;
  bool is_unchecked = false;
};

int run_conversion(const Conversion& conversion) {
  ConversionLines lines;
  const std::size_t count = convert_traces_yml(conversion, lines).size();
  fmt::print("Wrote {}. Cases: {}; with a golden: {}.\n", conversion.manifest, count - lines.unsupported,
             count - lines.failures);
  if (lines.is_unchecked) fmt::print("Look at the goldens: they were not held against the list's checksums.\n");
  if (lines.failures == 0) return kExitPassed;
  if (lines.failures > lines.unsupported)
    fmt::print("To take this driver's pictures for the others: {}\n",
               shell_line({"retrace", "run", conversion.manifest, "--update-goldens=missing"}));
  return kExitFailed;
}

}  // namespace

Command convert_command() {
  const auto conversion = std::make_shared<Conversion>();
  Command command{.name = "convert",
                  .summary = "Turn piglit's traces.yml or Mesa's TOML list into a manifest with SSIM goldens",
                  .examples = {"retrace convert traces.yml --device-name gl-vmware-llvmpipe -o cases.yaml"},
                  .run = [conversion] { return run_conversion(*conversion); }};
  command.positional("TRACES_YML", conversion->traces_yml, "The list to convert").required();
  command.option("-o,--output", "FILE", conversion->manifest, "The manifest to write (default: cases.yaml)");
  command.option("--goldens", "DIR", conversion->goldens, "Where goldens go (default: goldens/ beside the manifest)");
  command.flag("--force", conversion->overwrite, "Replace a manifest and goldens that exist");
  command.option("-j,--jobs", "N", conversion->jobs, "How many traces to replay at a time (default: 1)");
  add_load_options(command, conversion->load);
  return command;
}

}  // namespace retrace
