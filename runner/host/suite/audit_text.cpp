#include <cmath>

#include "base/json.hpp"
#include "suite/audit.hpp"
#include "suite/table.hpp"
#include "suite/verdict.hpp"

namespace retrace {
namespace {

std::optional<double> score_of(const GateAudit& gate) { return Audit{.gates = {gate}}.score(); }

/// Rounded down, so that 100% means all.
std::string percent_text(std::optional<double> score) {
  return score ? fmt::format("{:.1f}%", std::floor(*score * 10) / 10) : "-";
}

std::string gates_table(const Audit& audit) {
  std::vector<Strings> gates = {
      {"case", "backend", "target", "draws", "tried", "visible", "caught", "score", "out of view"}};
  std::vector<Strings> misses = {{"case", "backend", "call", "pixels", "ssim"}};
  for (const GateAudit& gate : audit.gates) {
    gates.push_back({gate.case_name, gate.backend, std::to_string(gate.call), std::to_string(gate.draws),
                     std::to_string(gate.tried), std::to_string(gate.caught + gate.missed.size()),
                     std::to_string(gate.caught), percent_text(score_of(gate)),
                     std::to_string(gate.out_of_view.size())});
    for (const Miss& miss : gate.missed) {
      misses.push_back({gate.case_name, gate.backend, std::to_string(miss.call), std::to_string(miss.pixels),
                        miss.ssim ? score_text(*miss.ssim) : "-"});
    }
  }
  std::string text = fmt::format("Draws left out, one at a time:\n{}\n", aligned_table(gates));
  if (misses.size() > 1) text += fmt::format("Visible faults that pass the gate:\n{}\n", aligned_table(misses));
  return text;
}

std::string findings_table(const std::vector<Finding>& findings) {
  std::vector<Strings> lines = {{"finding", "case", "backend", "target", "file", "why"}};
  for (const Finding& finding : findings) {
    lines.push_back({finding.kind, finding.case_name, finding.backend,
                     finding.call ? std::to_string(*finding.call) : "", short_path(finding.file), finding.message});
  }
  return fmt::format("Findings:\n{}\n", aligned_table(lines));
}

}  // namespace

std::string audit_table(const Audit& audit) {
  std::string text = audit.gates.empty() ? "" : gates_table(audit);
  if (!audit.findings.empty()) text += findings_table(audit.findings);
  for (const std::string& line : audit.skipped) text += fmt::format("Skipped {}.\n", line);
  if (!audit.gates.empty() && audit.visible() < kEnoughFaults) {
    text += fmt::format(
        "The score rests on too few visible faults to be trusted: {}, where {} are needed. Add cases with more draws, "
        "or raise --samples.\n",
        audit.visible(), kEnoughFaults);
  }
  if (audit.score()) text += fmt::format("The gates catch {} of the visible faults. ", percent_text(audit.score()));
  return text + fmt::format("{} finding{}.\n", audit.findings.size(), audit.findings.size() == 1 ? "" : "s");
}

std::string audit_json(const Audit& audit) {
  Json json = {{"format_version", 1},        {"score", audit.score()},
               {"visible", audit.visible()}, {"too_few_faults", audit.visible() < kEnoughFaults},
               {"gates", Json::array()},     {"findings", Json::array()},
               {"skipped", audit.skipped}};
  for (const GateAudit& gate : audit.gates) {
    Json missed = Json::array();
    for (const Miss& miss : gate.missed) {
      missed.push_back({{"call", miss.call}, {"pixels", miss.pixels}, {"ssim", miss.ssim}});
    }
    json["gates"].push_back({{"case", gate.case_name},
                             {"backend", gate.backend},
                             {"target", gate.call},
                             {"draws", gate.draws},
                             {"tried", gate.tried},
                             {"visible", gate.caught + gate.missed.size()},
                             {"caught", gate.caught},
                             {"score", score_of(gate)},
                             {"missed", missed},
                             {"out_of_view", gate.out_of_view}});
  }
  for (const Finding& finding : audit.findings) {
    json["findings"].push_back({{"kind", finding.kind},
                                {"case", finding.case_name},
                                {"backend", finding.backend},
                                {"target", finding.call},
                                {"file", finding.file},
                                {"message", finding.message}});
  }
  return json_text(json) + "\n";
}

}  // namespace retrace
