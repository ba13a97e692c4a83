#include "plan/plan.hpp"

#include "plan/analysis.hpp"

namespace retrace {

Plan make_plan(const PlanRequest& request) {
  plan::Analysis analysis(request, Caution::full);
  return analysis.plan_of(analysis.solve());
}

}  // namespace retrace
