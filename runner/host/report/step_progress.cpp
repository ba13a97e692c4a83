#include "report/step_progress.hpp"

#include <cmath>

#include "report/live_progress.hpp"
#include "report/text.hpp"

namespace retrace {

void StepProgress::show(const std::string& step, double share) {
  const double now = steady_seconds();
  const bool is_new = step != step_;
  if (is_new) pace_ = {};
  step_ = step;
  pace_.note(now, share);
  if (!is_new && now - last_printed_ < (screen_.columns > 0 ? 0.1 : 5)) return;
  last_printed_ = now;

  std::string line = step;
  if (share > 0) line += fmt::format(": {:.0f}%", std::floor(share * 100));
  if (const auto left = pace_.seconds_left(now)) line += fmt::format(", about {} left", duration_text(*left));
  say(screen_.columns > 0 ? redrawn_line(line, screen_) : one_line(line) + "\n");
}

void StepProgress::say(const std::string& text) {
  fmt::print(stream_, "{}{}", screen_.columns > 0 ? kEraseLine : "", text);
  std::fflush(stream_);
}

}  // namespace retrace
