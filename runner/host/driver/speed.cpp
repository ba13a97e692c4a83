#include "driver/speed.hpp"

namespace retrace {

std::string percent_text(double ratio) { return fmt::format("{:+.1f}%", (ratio - 1) * 100); }

std::string speed_text(const Speed& speed) {
  if (!speed.ratio) return "the time budget allowed too few rounds";
  return fmt::format("its time is {} ({} to {}), and {} is allowed", percent_text(speed.ratio->value),
                     percent_text(speed.ratio->low), percent_text(speed.ratio->high), percent_text(speed.limit));
}

}  // namespace retrace
