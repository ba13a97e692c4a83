#pragma once

#include "plan/plan.hpp"
#include "protocol/tasks.hpp"

namespace retrace {

/// The plan for a task. Nothing where it is to be replayed in full: it asks for that, it times its frames, or its
/// trace is damaged, which the replay then reports.
std::optional<Plan> plan_for(const ReplayTask& task);

}  // namespace retrace
