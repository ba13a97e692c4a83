#include "report/tally.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "report/text.hpp"

namespace retrace {

std::string status_words(Status status) { return join(split(name_of(status), '_'), " "); }

std::string column_of(const Result& result) {
  return result.lane == "monolith" ? result.backend : result.backend + "." + result.lane;
}

std::size_t count_failures(const std::vector<Result>& results) {
  return std::ranges::count_if(results, [](const Result& result) { return !counts_as_passed(result.status); });
}

std::map<std::string, std::string> renderers_by(const std::function<std::string(const Result&)>& group,
                                                const std::vector<Result>& results) {
  // One renderer has a version string for each kind of context.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> versions;
  for (const Result& result : results) {
    if (result.driver.renderer.empty()) continue;
    auto& known = versions[{group(result), result.driver.renderer}];
    if (!result.driver.version.empty()) known.insert(result.driver.version);
  }
  std::map<std::string, std::string> texts;
  for (const auto& [key, known] : versions) {
    std::string& text = texts[key.first];
    text += (text.empty() ? "" : "; ") + key.second;
    if (!known.empty()) text += ", version " + join({known.begin(), known.end()}, " / ");
  }
  return texts;
}

std::string verdict_line(const std::vector<Result>& results) {
  if (results.empty()) return "No row ran";
  std::map<Status, int> counts;
  for (const Result& result : results) ++counts[result.status];
  Strings parts;
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, status_words(status)));

  const std::size_t failures = count_failures(results);
  const std::string rows = count_of(results.size(), "row");
  const std::string verdict = failures > 0 ? fmt::format("{} of {} failed", failures, rows)
                              : counts.contains(Status::skip)
                                  ? fmt::format("{} of {} passed", results.size() - counts[Status::skip], rows)
                              : results.size() > 1 ? fmt::format("All {} passed", rows)
                                                   : fmt::format("{} passed", rows);
  return counts.size() == 1 && counts.contains(Status::pass) ? verdict
                                                             : fmt::format("{} ({})", verdict, join(parts, ", "));
}

}  // namespace retrace
