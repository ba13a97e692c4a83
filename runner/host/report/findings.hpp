#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace retrace {

/// A table that the terminal and Markdown both show. Its cells are plain text.
struct Findings {
  std::string title;
  std::string remark;
  Strings headings;
  std::vector<Strings> lines;
};

/// The heading of the column whose cells draw an interval in characters of one width.
constexpr const char* kPlotHeading = "Plot";

/// What the report has of changes since a baseline and of the speed of two sides; nothing for a plain run.
std::vector<Findings> findings_of(const Report& report);

/// "Speed: 1 slower, 1 undecided, 9 alike" and "Since old/: 2 new failures, ...", where they apply.
Strings summary_of_findings(const Report& report);

}  // namespace retrace
