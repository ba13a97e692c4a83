#include "report/junit.hpp"

#include <algorithm>
#include <map>

#include "report/log_tail.hpp"
#include "report/tally.hpp"
#include "report/text.hpp"
#include "suite/goldens.hpp"

namespace retrace {
namespace {

constexpr std::size_t kJunitLogBytes = 16 << 10;

/// The element that a status adds to its test case.
std::string_view outcome_element(Status status) {
  switch (status) {
    case Status::pass:
    case Status::flake:
      return "";
    case Status::expected_failure:
    case Status::skip:
      return "skipped";
    case Status::fail:
    case Status::unexpected_pass:
      return "failure";
    case Status::crash:
    case Status::timeout:
    case Status::error:
      break;
  }
  return "error";
}

std::string totals_attributes(const std::vector<Result>& results) {
  std::map<std::string_view, int> counts;
  double seconds = 0;
  for (const Result& result : results) {
    ++counts[outcome_element(result.status)];
    seconds += result.seconds;
  }
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")", results.size(),
                     counts["failure"], counts["error"], counts["skipped"], seconds);
}

std::string properties_xml(const Result& result) {
  std::string xml;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty())
      xml += fmt::format("        <property name=\"{}\" value=\"{}\"/>\n", name, escape_markup(value));
  };
  add("case", result.case_name);
  add("status", name_of(result.status));
  add("ssim", ssim_text(result.ssim));
  add("renderer", result.driver.renderer);
  add("remote", result.remote);
  add("driver_version", result.driver.version);
  add("local_check", result.local_check);
  for (const GoldenChange& change : changes_in(result)) add("golden_written", change.file.string());
  for (const TargetResult& target : result.targets) {
    add(fmt::format("status_at_{}", target.call.value_or(0)), name_of(target.status));
    add(fmt::format("ssim_at_{}", target.call.value_or(0)), ssim_text(target.ssim));
  }
  add("api", result.driver.api);
  return fmt::format("      <properties>\n{}      </properties>\n", xml);
}

std::string outcome_xml(std::string_view element, Status status, std::string_view message, std::string_view text) {
  return fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", element, name_of(status),
                     escape_markup(one_line(message)), escape_markup(text));
}

std::string test_case_xml(const Result& result) {
  std::string xml = fmt::format("    <testcase name=\"{}\" classname=\"retrace.{}\" time=\"{:.3f}\">\n",
                                escape_markup(result.test_name), escape_markup(column_of(result)), result.seconds);
  xml += properties_xml(result);
  if (const std::string_view element = outcome_element(result.status); !element.empty()) {
    xml += outcome_xml(element, result.status, result.message, describe(result));
  }
  if (result.status == Status::flake) {
    for (const Attempt& attempt : result.attempts) {
      xml += outcome_xml("flakyFailure", attempt.status, attempt.message, attempt.message);
    }
  }
  if (const std::string log = result.status == Status::pass ? "" : log_tail(result.folder, kJunitLogBytes);
      !log.empty()) {
    xml += fmt::format("      <system-out>{}</system-out>\n", escape_markup(log));
  }
  return xml + "    </testcase>\n";
}

}  // namespace

std::string junit_xml(const Report& report) {
  std::map<std::string, std::vector<Result>> suites;
  for (const Result& result : report.results) suites[column_of(result)].push_back(result);

  const std::string notice = notice_of_changes(report.results);
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"{}\" {}>\n",
                  escape_markup(notice.empty() ? report.title : fmt::format("{} ({})", notice, report.title)),
                  totals_attributes(report.results));
  for (const auto& [column, results] : suites) {
    xml += fmt::format("  <testsuite name=\"retrace.{}\" {}>\n", escape_markup(column), totals_attributes(results));
    for (const Result& result : results) xml += test_case_xml(result);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace retrace
