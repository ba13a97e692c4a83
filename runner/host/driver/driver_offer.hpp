#pragma once

#include <set>
#include <string>

#include "driver/replay.hpp"
#include "manifest/requirements.hpp"

namespace retrace {

/// The best of what a driver's contexts have shown. The versions are as in Requirements.
struct DriverOffer {
  DriverFacts driver;
  int gl = 0;
  int gles = 0;
  std::set<std::string> extensions;

  void add(const DriverSeen& context);
  /// The part of `needs` that it does not meet.
  Requirements lacking(const Requirements& needs) const;
};

/// Starts bare contexts, each in a fresh process, until one has shown what is needed or all kinds were tried.
/// Throws an Error if the driver gives no context at all, crashes, or is not the one that was asked for.
DriverOffer ask_for_offer(const Driver& driver, const Requirements& needs, Seconds timeout, const fs::path& log = {});

/// replay(), unless the driver lacks what is needed; then Replay::lacks_feature is set. Where the trace's own first
/// context shows that nothing is lacking, as is usual, this costs no time.
Replay replay_if_able(ReplayJob job, const Requirements& needs);

}  // namespace retrace
