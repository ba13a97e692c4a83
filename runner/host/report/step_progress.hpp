#pragma once

#include <cstdio>
#include <string>

#include "report/pace.hpp"
#include "report/terminal.hpp"

namespace retrace {

/// Shows how the long steps of a command go, such as packing a trace. A terminal gets one line that is redrawn; any
/// other stream gets a line when a step begins, and one after each silence.
class StepProgress {
 public:
  /// `stream` must outlive the object.
  explicit StepProgress(std::FILE* stream) : stream_(stream), screen_(screen_of(stream)) {}
  StepProgress(const StepProgress&) = delete;
  StepProgress& operator=(const StepProgress&) = delete;
  ~StepProgress() { say(""); }

  /// `share` runs from 0, which also stands for unknown, to 1.
  void show(const std::string& step, double share);
  /// Prints text that stays.
  void say(const std::string& text);

 private:
  std::FILE* stream_;
  Screen screen_;
  std::string step_;
  Pace pace_;
  double last_printed_ = 0;
};

}  // namespace retrace
