#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "manifest/row.hpp"

namespace retrace {

/// A draw is a visible fault if, without it, this many pixels change by more than kVisibleStep in a channel.
constexpr std::int64_t kVisiblePixels = 50;
constexpr int kVisibleStep = 16;

/// With fewer visible faults, a gate that misses one in ten would score 100% too often: in over 4% of audits.
constexpr std::size_t kEnoughFaults = 30;

struct AuditOptions {
  fs::path manifest;
  LoadOptions load;
  Selection selection;
  std::size_t samples = 30;  ///< The most draws that are left out of one frame.
  std::uint64_t seed = 1;
  bool files_only = false;  ///< No replay.
  int jobs = 1;
};

/// Something that makes a case worth less than it seems.
struct Finding {
  /// "flat_golden", "missing_golden", "unusable_golden", "unused_file", "not_repeatable", "mismatch" or
  /// "replay_failed".
  std::string kind;
  std::string case_name;  ///< Empty for an unused file, like `backend`.
  std::string backend;
  fs::path file;
  std::string message;
  std::optional<CallNumber> call;  ///< The target, where the case names it.
};

/// A visible fault that the gate lets through.
struct Miss {
  CallNumber call = 0;
  std::int64_t pixels = 0;
  std::optional<double> ssim;
};

/// What came of leaving out the draws of one target's frame, one at a time.
struct GateAudit {
  std::string case_name;
  std::string backend;
  CallNumber call = 0;  ///< The target.
  std::size_t draws = 0;
  std::size_t tried = 0;
  std::size_t caught = 0;
  std::vector<Miss> missed;
  std::vector<CallNumber> out_of_view;  ///< Visible only outside the crop or in ignored rectangles; not scored.
};

struct Audit {
  std::vector<GateAudit> gates;
  std::vector<Finding> findings;
  Strings skipped;  ///< The rows whose driver lacks what they require, each with the reason.

  std::size_t visible() const;
  /// The percentage of all visible faults that were caught; nothing where there was none.
  std::optional<double> score() const;
};

/// `on_row` hears of each row, or of each of its targets, before it is replayed.
Audit audit(const std::vector<Row>& all_rows, const AuditOptions& options,
            const std::function<void(const Row&)>& on_row);

std::string audit_table(const Audit& audit);
std::string audit_json(const Audit& audit);

}  // namespace retrace
