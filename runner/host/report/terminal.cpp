#include "report/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "report/findings.hpp"
#include "report/tally.hpp"
#include "report/text.hpp"
#include "suite/goldens.hpp"
#include "suite/table.hpp"

namespace retrace {
namespace {

std::string paint(std::string_view text, Status status, const Screen& screen) {
  constexpr int kRed = 31;
  constexpr int kGreen = 32;
  constexpr int kYellow = 33;
  if (!screen.colour) return std::string(text);
  const int colour = status == Status::pass ? kGreen : counts_as_passed(status) ? kYellow : kRed;
  return fmt::format("\x1b[1;{}m{}\x1b[0m", colour, text);
}

std::string heading_of(const Result& result, const Screen& screen) {
  return fmt::format("{} {}", paint(fmt::format("{:<7}", status_words(result.status)), result.status, screen),
                     one_line(result.test_name));
}

std::string remark_on(const Result& result, const Screen& screen) {
  return fmt::format("{}: {}\n", heading_of(result, screen), one_line(result.message, 160));
}

std::string indented(std::string_view text) {
  return fmt::format("    {}\n", join(split(trim(printable(text)), '\n'), "\n    "));
}

std::string findings_text(const Findings& findings) {
  std::vector<Strings> lines = {findings.headings};
  for (const Strings& cells : findings.lines) {
    Strings& line = lines.emplace_back();
    for (const std::string& cell : cells) line.push_back(one_line(cell, 240));
  }
  return fmt::format("{}\n{}{}\n", findings.title, aligned_table(lines),
                     findings.remark.empty() ? "" : "  " + findings.remark + "\n");
}

}  // namespace

Screen screen_of(std::FILE* stream) {
  if (::isatty(::fileno(stream)) == 0 || environment_variable("TERM") == "dumb") return {};
  winsize size{};
  const bool size_known = ::ioctl(::fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return {.columns = size_known ? size.ws_col : 80, .colour = !environment_variable("NO_COLOR")};
}

std::string result_line(const Result& result, const Screen& screen) {
  const std::string score = result.ssim ? fmt::format("SSIM {}, ", ssim_text(result.ssim)) : "";
  return fmt::format("{} ({}{})", heading_of(result, screen), score, duration_text(result.seconds));
}

std::string terminal_summary(const Report& report, const Screen& screen, bool with_details) {
  const std::vector<Result>& results = report.results;
  std::string remarks;
  std::string in_full;
  std::string in_short;
  for (const Result& result : results) {
    if (!counts_as_passed(result.status)) {
      in_full += fmt::format("\n{}\n{}", heading_of(result, screen), indented(describe(result)));
      in_short += remark_on(result, screen);
    } else if (result.status != Status::pass) {
      remarks += remark_on(result, screen);
    }
  }
  std::string text = one_line(notice_of_changes(results));
  if (!text.empty()) text = paint(text, Status::flake, screen) + "\n";
  if (with_details && !report.changes) {
    for (const auto& [backend, renderers] : renderers_by(&Result::backend, results)) {
      text += one_line(fmt::format("{}: {}", backend, renderers)) + "\n";
    }
    text += fmt::format("{}{}\n{}", remarks.empty() ? "" : "\n" + remarks, in_full,
                        count_failures(results) > 1 ? in_short : "");
  }
  if (with_details) {
    for (const Findings& findings : findings_of(report))
      text += (text.empty() || text.ends_with("\n\n") ? "" : "\n") + findings_text(findings);
  }
  for (const std::string& line : summary_of_findings(report)) text += one_line(line) + "\n";
  return text + paint(verdict_line(results), is_green(results) ? Status::pass : Status::fail, screen) + "\n";
}

}  // namespace retrace
