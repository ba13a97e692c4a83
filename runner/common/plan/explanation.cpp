// Says what keeps earlier frames alive, dearest first.
#include <algorithm>

#include "plan/analysis.hpp"
#include "plan/formats.hpp"

namespace retrace::plan {

void Analysis::explain(const Flow::Solution& solution, Strings& lines) const {
  constexpr std::size_t kMostLines = 20;
  std::vector<Flow::Reason> reasons = solution.reasons;
  std::ranges::stable_sort(reasons, std::greater(), &Flow::Reason::cost);
  for (const Flow::Reason& reason : std::span(reasons).first(std::min(reasons.size(), kMostLines))) {
    const std::string renders = reason.renders == 1
                                    ? fmt::format("1 render of an earlier frame (call {})", number_at(reason.last))
                                    : fmt::format("{} renders of earlier frames (calls {} to {})", reason.renders,
                                                  number_at(reason.first), number_at(reason.last));
    std::string line = fmt::format("{} keeps {} alive: call {} can read it, and nothing overwrites it before that.",
                                   name_of(reason.object), renders, number_at(reason.reader));
    if (const auto shape = tracker_.drawn_shapes.find(reason.cell); shape != tracker_.drawn_shapes.end())
      line += fmt::format(" It is {}.", text_of(shape->second));
    line += fmt::format(" That costs about {}% of the work.",
                        (reason.cost * 100 + solution.cost / 2) / std::max<std::uint64_t>(solution.cost, 1));
    const auto partial = tracker_.partial_renders.find(reason.cell);
    if (partial != tracker_.partial_renders.end() && partial->second.position > reason.first) {
      line += fmt::format(" Call {} does not count as overwriting it: {}.", number_at(partial->second.position),
                          partial->second.obstacle);
    }
    lines.push_back(std::move(line));
  }
  if (reasons.size() > kMostLines)
    lines.push_back(fmt::format("{} more objects keep renders alive.", reasons.size() - kMostLines));
  if (lines.empty()) lines.emplace_back("No render of an earlier frame reaches the picture.");
}

}  // namespace retrace::plan
