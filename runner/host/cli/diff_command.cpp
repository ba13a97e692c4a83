#include <memory>

#include "base/json.hpp"
#include "cli/commands.hpp"
#include "image/compare.hpp"
#include "image/png.hpp"

namespace retrace {
namespace {

struct DiffOptions {
  fs::path golden;
  fs::path actual;
  std::string metric = "windowed";
  Gate gate;
  bool no_local_check = false;
  bool strict = false;
  bool json = false;
  fs::path diff_output;
  fs::path map_output;
};

void print_comparison(const Comparison& comparison, const DiffOptions& options) {
  fmt::print("{}: {} SSIM {:.6f}, threshold {}; differing pixels: {}\n", comparison.passed ? "pass" : "fail",
             options.metric, comparison.ssim, options.gate.threshold, comparison.differing_pixels);
  for (const Rect& region : comparison.regions) {
    fmt::print("  wrong pixels in {},{},{},{}\n", region.x, region.y, region.width, region.height);
  }
}

int run_diff(DiffOptions& options) {
  Gate& gate = options.gate;
  gate.metric = options.metric == "global" ? Metric::global : Metric::windowed;
  gate.local_check.enabled = !options.no_local_check;
  if (options.strict && gate.local_check != LocalCheck()) {
    fail("--strict cannot be combined with --no-local-check, --tolerance or --min-patch");
  }
  if (options.strict) gate.local_check.mode = LocalCheck::Mode::strict;
  if (gate.threshold > 1) fail("--threshold must be from 0 to 1");
  if (gate.local_check.tolerance > 255) fail("--tolerance must be from 0 to 255");
  if (gate.local_check.min_patch < 1) fail("--min-patch must be 1 or more");

  const Image golden = read_png(options.golden);
  const Image actual = read_png(options.actual);
  const Comparison comparison = compare(golden, actual, gate);
  if (!options.diff_output.empty()) write_png(options.diff_output, diff_picture(golden, actual, gate, comparison));
  if (!options.map_output.empty()) write_png(options.map_output, ssim_map(golden, actual));
  if (options.json) {
    fmt::print("{}\n", json_text({{"ssim", comparison.ssim},
                                  {"regions", comparison.regions},
                                  {"passed", comparison.passed},
                                  {"metric", options.metric},
                                  {"local_check", name_of(gate.local_check)},
                                  {"threshold", gate.threshold},
                                  {"differing_pixels", comparison.differing_pixels}}));
  } else {
    print_comparison(comparison, options);
  }
  return comparison.passed ? kExitPassed : kExitFailed;
}

}  // namespace

/// "X,Y,W,H".
void parse_argument(const std::string& text, Rect& target) {
  const Strings parts = split(text, ',');
  if (parts.size() != 4) fail("'{}' is not a rectangle of the form X,Y,W,H", text);
  int* const fields[] = {&target.x, &target.y, &target.width, &target.height};
  for (std::size_t i = 0; i < parts.size(); ++i) parse_argument(std::string(trim(parts[i])), *fields[i]);
}

Command diff_command() {
  const auto options = std::make_shared<DiffOptions>();
  Command command{.name = "diff",
                  .summary = "Hold one picture against another, as a test does",
                  .examples = {"retrace diff golden.png actual.png -o diff.png",
                               "retrace diff golden.png actual.png --crop 0,40,0,0 --ignore 560,440,80,40 --json"},
                  .run = [options] { return run_diff(*options); }};
  Gate& gate = options->gate;
  command.positional("GOLDEN", options->golden, "The expected picture, a PNG file").required();
  command.positional("ACTUAL", options->actual, "The picture to judge").required();
  command.option("--metric", "METRIC", options->metric, "The kind of SSIM (default: windowed)")
      .one_of({"windowed", "global"});
  command.option("--threshold", "T", gate.threshold, "The lowest SSIM that passes (default: 0.99)");
  command.option("--crop", "X,Y,W,H", gate.crop, "Compare only this part; a size of 0 means to the edge");
  command.option("--ignore", "X,Y,W,H", gate.ignore, "Leave this part out; may be repeated");
  command.flag("--strict", options->strict, "For two pictures of one renderer: pass only rounding and stray pixels");
  command.flag("--no-local-check", options->no_local_check, "Go by SSIM alone");
  command.option("--tolerance", "N", gate.local_check.tolerance,
                 "How far a pixel may be off, of 255, before the local check counts it as wrong (default: 24)");
  command.option("--min-patch", "N", gate.local_check.min_patch,
                 "The fewest wrong pixels that the local check objects to (default: 16)");
  command.flag("--json", options->json, "Print the verdict as JSON");
  command.option("-o,--output", "DIFF.png", options->diff_output, "Write a picture of the differences");
  command.option("--ssim-map", "MAP.png", options->map_output, "Write a picture of each pixel's SSIM");
  return command;
}

}  // namespace retrace
