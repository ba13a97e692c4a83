#pragma once

#include <map>
#include <vector>

#include "plan/trim_plan.hpp"

namespace retrace {

/// The bytes of each piece of one Bake.
using BakedBytes = std::vector<std::vector<std::uint8_t>>;

struct WrittenTrace {
  std::map<CallNumber, CallNumber> targets;  ///< From the recording's numbers to the new ones.
  std::uint64_t calls_read = 0;
  std::uint64_t calls_written = 0;
};

/// Streams the calls that the plan keeps into a new file, which ends at the last target. `baked` goes with its bakes.
WrittenTrace write_trimmed(const PlanRequest& request, const TrimPlan& plan, const std::vector<BakedBytes>& baked,
                           const fs::path& file);

}  // namespace retrace
