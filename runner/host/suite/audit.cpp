#include "suite/audit.hpp"

#include <algorithm>
#include <random>
#include <set>
#include <tuple>

#include "base/parallel.hpp"
#include "driver/driver_offer.hpp"
#include "image/png.hpp"
#include "suite/goldens.hpp"
#include "suite/row_job.hpp"
#include "suite/unused_files.hpp"

namespace retrace {
namespace {

Finding finding_for(const Row& row, std::string kind, fs::path file, std::string message) {
  return {std::move(kind), row.case_name,      row.driver.backend,
          std::move(file), std::move(message), row.spec.target_call};
}

std::optional<Finding> fault_in_golden(const Row& row, const fs::path& golden) {
  if (!fs::exists(golden)) return finding_for(row, "missing_golden", golden, "the golden is missing");
  try {
    if (!is_flat(read_png(golden), row.expected.gate.crop)) return std::nullopt;
    return finding_for(row, "flat_golden", golden, "the golden is one flat colour, so it shows little of the frame");
  } catch (const Error& error) {
    return finding_for(row, "unusable_golden", golden, error.cause());
  }
}

bool lies_in(const Rect& area, int x, int y) {
  return x >= area.x && y >= area.y && (area.width == 0 || x < area.x + area.width) &&
         (area.height == 0 || y < area.y + area.height);
}

struct VisibleChange {
  std::int64_t anywhere = 0;
  std::int64_t in_view = 0;  ///< Inside the crop and outside the ignored rectangles.
};

VisibleChange visible_change(const Image& whole, const Image& faulty, const Gate& gate) {
  if (whole.width != faulty.width || whole.height != faulty.height) return {kVisiblePixels, kVisiblePixels};
  const auto is_near = [](int one, int other) { return std::abs(one - other) <= kVisibleStep; };
  VisibleChange change;
  for (int y = 0; y < whole.height; ++y) {
    for (int x = 0; x < whole.width; ++x) {
      if (std::equal(whole.at(x, y), whole.at(x, y) + 3, faulty.at(x, y), is_near)) continue;
      ++change.anywhere;
      const auto hides = [&](const Rect& ignored) { return lies_in(ignored, x, y); };
      if (lies_in(gate.crop, x, y) && std::ranges::none_of(gate.ignore, hides)) ++change.in_view;
    }
  }
  return change;
}

Replay whole_replay(const ReplayJob& job, const Requirements& needs = {}) {
  Replay done = replay_if_able(job, needs);
  if (done.outcome != Replay::Outcome::done && !done.lacks_feature) fail("{}", done.message);
  return done;
}

/// `whole` is the full replay of `job`, with its list of draws.
GateAudit audit_gate(const Row& row, ReplayJob job, const Replay& whole, const AuditOptions& options) {
  const std::vector<CallNumber>& draws = whole.report.frame_draws;
  std::vector<CallNumber> sample;
  std::ranges::sample(draws, std::back_inserter(sample),
                      static_cast<std::ptrdiff_t>(std::min(options.samples, draws.size())),
                      std::mt19937_64(options.seed));
  GateAudit gate{.case_name = row.case_name,
                 .backend = row.driver.backend,
                 .call = whole.pictures.begin()->first,
                 .draws = draws.size(),
                 .tried = sample.size()};
  if (sample.empty()) return gate;

  // Only the target frame differs from one replay to the next, so fast-forward serves where it gives this picture.
  job.task.fast_forward = true;
  job.task.fast_forward = replay(job).pictures == whole.pictures;

  struct Outcome {
    VisibleChange change;
    bool passed = false;
    std::optional<double> ssim;
  };
  std::vector<Outcome> outcomes(sample.size());
  parallel_for(sample.size(), options.jobs, [&](std::size_t i) {
    ReplayJob faulty_job = job;
    faulty_job.task.leave_out = {sample[i]};
    const Replay faulty = whole_replay(faulty_job);
    const Verdict verdict = judge(row.expected, *picture_of(faulty, row), faulty.report.driver.renderer);
    outcomes[i] = {visible_change(*picture_of(whole, row), *picture_of(faulty, row), row.expected.gate),
                   verdict.status == Status::pass};
    if (verdict.comparison) outcomes[i].ssim = verdict.comparison->ssim;
  });

  for (std::size_t i = 0; i < sample.size(); ++i) {
    const auto& [change, passed, ssim] = outcomes[i];
    if (change.anywhere < kVisiblePixels) continue;
    if (!passed) {
      ++gate.caught;
    } else if (change.in_view >= kVisiblePixels) {
      gate.missed.push_back({sample[i], change.in_view, ssim});
    } else {
      gate.out_of_view.push_back(sample[i]);
    }
  }
  return gate;
}

void audit_replays(const Row& row, bool with_gate, const AuditOptions& options, Audit& audit) {
  const StoredTrace trace = store_trace(row.trace);
  const ReplayJob job = job_for(row, trace);
  ReplayJob listing = job;
  listing.task.list_draws = with_gate && trace.path.extension() == ".trace" && row.spec.replayer.empty();
  const Replay first = whole_replay(listing, row.needs);
  if (first.lacks_feature) {
    audit.skipped.push_back(fmt::format("{}: {}", row.test_name, first.message));
    return;
  }
  const std::string difference =
      difference_between(*picture_of(first, row), *picture_of(whole_replay(job), row), row.expected);
  if (!difference.empty()) {
    audit.findings.push_back(
        finding_for(row, "not_repeatable", row.trace.file, "the replay is not repeatable: " + difference));
    return;
  }
  // A gate that fails the sound picture would seem to catch every fault.
  const Verdict verdict = judge(row.expected, *picture_of(first, row), first.report.driver.renderer);
  const bool already_flagged = !row.expected.checksum && verdict.golden_picture.empty();
  if (verdict.status == Status::pass) {
    if (listing.task.list_draws) audit.gates.push_back(audit_gate(row, job, first, options));
  } else if (!already_flagged) {
    audit.findings.push_back(finding_for(row, "mismatch", verdict.golden, verdict.message));
  }
}

}  // namespace

std::size_t Audit::visible() const {
  std::size_t count = 0;
  for (const GateAudit& gate : gates) count += gate.caught + gate.missed.size();
  return count;
}

std::optional<double> Audit::score() const {
  std::size_t caught = 0;
  for (const GateAudit& gate : gates) caught += gate.caught;
  return visible() == 0 ? std::nullopt : std::optional(100.0 * caught / visible());
}

Audit audit(const std::vector<Row>& all_rows, const AuditOptions& options,
            const std::function<void(const Row&)>& on_row) {
  Selection selection = options.selection;
  selection.lanes = {kMonolith};
  Audit audit;
  std::vector<Row> parts;
  for (const Row& row : select_rows(all_rows, selection))
    std::ranges::move(split_by_target(row), std::back_inserter(parts));
  std::set<std::tuple<std::string, std::optional<CallNumber>, fs::path>> seen;
  for (const Row& row : parts) {
    // Backends that share a golden share its gate, so the first of them stands for all.
    const bool is_first = seen.emplace(row.case_name, row.spec.target_call, row.expected.golden).second;
    for (const fs::path& golden : {row.expected.golden, row.expected.alternate_golden}) {
      if (!is_first || golden.empty()) continue;
      if (auto finding = fault_in_golden(row, golden)) audit.findings.push_back(std::move(*finding));
    }
    if (options.files_only || !row.expected.expected_failure.empty()) continue;
    on_row(row);
    try {
      audit_replays(row, is_first, options, audit);
    } catch (const Error& error) {
      audit.findings.push_back(finding_for(row, "replay_failed", row.trace.file, error.what()));
    }
  }
  const bool whole_manifest = selection.cases.empty() && selection.labels.empty() && !selection.shard;
  if (whole_manifest && !all_rows.front().expected.checksum) {
    for (fs::path& file : unused_files(options.manifest)) {
      audit.findings.push_back({.kind = "unused_file", .file = std::move(file), .message = "no case uses this file"});
    }
  }
  return audit;
}

}  // namespace retrace
