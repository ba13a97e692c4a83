#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace retrace {

/// What a stream can show.
struct Screen {
  int columns = 0;  ///< 0 where it is no terminal, or one that cannot redraw a line.
  bool colour = false;
};

/// Honours TERM=dumb and NO_COLOR.
Screen screen_of(std::FILE* stream);

/// A row's status, name, score and time, without a line end.
std::string result_line(const Result& result, const Screen& screen);

/// The end of a run: any goldens that it wrote, each backend's renderer, the rows with a remark, each failure in full,
/// the failures in short, any findings, and the totals. Changes since a baseline take the place of the failures.
std::string terminal_summary(const Report& report, const Screen& screen, bool with_details = true);

}  // namespace retrace
