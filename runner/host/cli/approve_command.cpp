#include <memory>

#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "compat/manifests.hpp"
#include "report/text.hpp"
#include "suite/approve.hpp"
#include "suite/run.hpp"

namespace retrace {
namespace {

int approve_pictures(ApproveOptions options) {
  if (std::error_code ignored; fs::is_directory(options.manifest, ignored))
    fail_at({options.manifest}, "is a folder; the manifest comes first, as in `retrace approve cases.yaml RESULTS`");
  if (options.outputs.empty()) options.outputs = {RunOptions().output};
  if (options.as_override && options.selection.backends.size() > 1) fail("--as-override takes one --backend");
  const Approval approval = approve(load_rows(options.manifest, options.load), options);
  for (const std::string& refusal : approval.refusals) fmt::print("Refused {}\n\n", printable(refusal));
  fmt::print("{}", printable(table_of_changes(approval.approved)));
  if (!approval.approved.empty()) {
    fmt::print("The results and any report of them still tell of the old goldens: run those rows again.\n");
  }
  return approval.refusals.empty() ? kExitPassed : kExitFailed;
}

}  // namespace

Command approve_command() {
  const auto options = std::make_shared<ApproveOptions>();
  Command command{.name = "approve",
                  .summary = "Make goldens of the pictures in an output folder, without a replay",
                  .examples = {"retrace approve cases.yaml", "retrace approve cases.yaml ci-artifact/ --case 'menu*'",
                               "retrace approve cases.yaml --case menu --backend DirectVulkan --as-override"},
                  .run = [options] { return approve_pictures(*options); }};
  command.positional("MANIFEST", options->manifest, "The manifest whose goldens are written").required();
  command.positional("RESULTS", options->outputs, "Output folders of earlier runs (default: retrace-results)");
  command.option("--output", "DIR", options->outputs, "The same as RESULTS, as `retrace run` spells it");
  command.option("--case", "GLOB", options->selection.cases, "Only the cases that match; may be repeated");
  command.option("--backend", "BACKEND", options->selection.backends, "Only this backend's pictures");
  command.flag("--as-override", options->as_override,
               "Give the backend goldens of its own, and write backend_overrides into the manifest");
  add_load_options(command, options->load);
  return command;
}

}  // namespace retrace
