#include "report/tally.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "report/text.hpp"

namespace retrace {
namespace {

/// One renderer has a version string for each kind of context.
using Renderers = std::map<std::string, std::set<std::string>>;

void note_renderer(const DriverFacts& driver, Renderers& renderers) {
  if (driver.renderer.empty()) return;
  std::set<std::string>& versions = renderers[driver.renderer];
  if (!driver.version.empty()) versions.insert(driver.version);
}

std::string renderers_text(const Renderers& renderers) {
  Strings texts;
  for (const auto& [renderer, versions] : renderers)
    texts.push_back(versions.empty() ? renderer
                                     : renderer + ", version " + join({versions.begin(), versions.end()}, " / "));
  return texts.empty() ? "did not start" : join(texts, "; ");
}

}  // namespace

std::string status_words(Status status) { return join(split(name_of(status), '_'), " "); }

std::string column_of(const Result& result) {
  return result.lane == "monolith" ? result.backend : result.backend + "." + result.lane;
}

std::size_t count_failures(const std::vector<Result>& results) {
  return std::ranges::count_if(results, [](const Result& result) { return !counts_as_passed(result.status); });
}

std::map<std::string, std::string> renderers_by(const std::function<std::string(const Result&)>& group,
                                                const std::vector<Result>& results) {
  std::map<std::string, Renderers> answered;
  std::map<std::string, Renderers> of_base;
  for (const Result& result : results) {
    note_renderer(result.driver, answered[group(result)]);
    if (result.base) note_renderer(result.base->driver, of_base[group(result)]);
  }
  std::map<std::string, std::string> texts;
  for (const auto& [name, renderers] : answered) {
    const Renderers& base = of_base[name];
    if (renderers.empty() && base.empty()) continue;
    texts[name] = base.empty() || base == renderers
                      ? renderers_text(renderers)
                      : fmt::format("base {}; new {}", renderers_text(base), renderers_text(renderers));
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
