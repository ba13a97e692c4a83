#include <memory>

#include "base/parallel.hpp"
#include "cli/commands.hpp"
#include "cli/shared_options.hpp"
#include "compat/manifests.hpp"
#include "report/text.hpp"
#include "suite/audit.hpp"

namespace retrace {
namespace {

struct AuditRequest {
  AuditOptions options{.jobs = core_count()};
  std::optional<double> min_score;
  bool json = false;
};

int audit_manifest(const AuditRequest& request) {
  if (request.min_score > 100.0) fail("--min-score: a percentage is at most 100");
  const Audit result = audit(load_rows(request.options.manifest, request.options.load), request.options,
                             [](const Row& row) { fmt::print(stderr, "Auditing {}\n", printable(row.test_name)); });
  fmt::print("{}", request.json ? audit_json(result) : printable(audit_table(result)));
  // Without a visible fault there is no score, and that does not meet a minimum.
  const bool scores_enough = !request.min_score || result.score() >= request.min_score;
  if (!scores_enough) fmt::print(stderr, "The score does not reach {}%.\n", *request.min_score);
  return result.findings.empty() && scores_enough ? kExitPassed : kExitFailed;
}

}  // namespace

Command audit_command() {
  const auto request = std::make_shared<AuditRequest>();
  AuditOptions& options = request->options;
  Command command{.name = "audit",
                  .summary = "Find out which faults each case would catch, and which goldens are worth little",
                  .examples = {"retrace audit cases.yaml", "retrace audit cases.yaml --case menu --samples 200 --json",
                               "retrace audit cases.yaml --files-only"},
                  .run = [request] { return audit_manifest(*request); }};
  command.positional("MANIFEST", options.manifest, "The manifest to audit").required();
  command.option("--case", "GLOB", options.selection.cases, "Only the cases that match; may be repeated");
  command.option("--backend", "BACKEND", options.selection.backends, "Only this backend; may be repeated");
  command.option("--label", "LABEL", options.selection.labels, "Only the rows with this label; may be repeated");
  command.option("--samples", "N", options.samples, "The most draws to leave out of one frame (default: 30)");
  command.option("--seed", "N", options.seed, "Picks the sample of a frame with more draws (default: 1)");
  command.option("--min-score", "PERCENT", request->min_score, "Fail if a smaller share of the faults is caught");
  command.flag("--files-only", options.files_only, "Look at the goldens and the files alone, with no replay");
  command.option("-j,--jobs", "N", options.jobs, "How many replays run at a time (default: one a core)");
  command.flag("--json", request->json, "Print JSON in place of the tables");
  add_load_options(command, options.load);
  return command;
}

}  // namespace retrace
