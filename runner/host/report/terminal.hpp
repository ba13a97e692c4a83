#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "suite/result.hpp"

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
/// the failures in short, and the totals.
std::string terminal_summary(const std::vector<Result>& results, const Screen& screen, bool with_details = true);

}  // namespace retrace
