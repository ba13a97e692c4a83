#include "plan/plan.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "model/renders.hpp"
#include "plan/tracker.hpp"
#include "trace/reader.hpp"

namespace retrace {
namespace {

using plan::Flow;
using plan::Position;

/// Follows a trace up to its last target, and then searches the record for what the pictures need.
class Planner {
 public:
  explicit Planner(const PlanRequest& request)
      : request_(request),
        tracker_(first_window_size(request.spec), request.outline.windows),
        targets_(request.targets.begin(), request.targets.end()),
        stops_(request.everything_from.begin(), request.everything_from.end()) {}

  Plan plan() {
    TraceReader reader(request_.trace);
    auto frame_end = request_.outline.frame_ends.begin();
    while (!targets_.empty() && !everything_) {
      const Call* const call = reader.next();
      if (call == nullptr) return {};  // A target that is missing is the replay's to report.
      const bool ends_frame = frame_end != request_.outline.frame_ends.end() && *frame_end == call->number;
      if (ends_frame) ++frame_end;
      follow(*call, ends_frame);
      if (ends_frame && !everything_ && tracker_.is_between_units()) frame_start_ = flow().mark();
    }
    return pictures_.empty() && !everything_ ? Plan() : solve();
  }

 private:
  /// Calls that returned in the order of their numbers, by the first of them.
  struct Run {
    Position position = 0;
    CallNumber number = 0;
  };

  Flow& flow() { return tracker_.flow; }

  void follow(const Call& call, bool ends_frame) {
    const bool is_target = targets_.erase(call.number) > 0;
    if (call.number != runs_.back().number + (position_ - runs_.back().position))
      runs_.push_back({position_, call.number});
    ++position_;
    try {
      if (stops_.contains(call.number)) {
        tracker_.abandon();
        return keep_everything("");
      }
      if (renders_.follow(call).ends) flow().is_render();
      tracker_.follow(call, ends_frame);
      if (!is_target) return;
      if (!tracker_.is_between_units()) {
        tracker_.abandon();
        return keep_everything(fmt::format("Call {} is within a primitive or a display list.", call.number));
      }
      if (pictures_.empty()) frame_start_of_picture_ = frame_start_;
      pictures_.push_back(tracker_.picture(request_.spec.snapshot_window));
    } catch (const plan::Untrackable& untrackable) {
      keep_everything(fmt::format("Every call from {} ({}) runs: {}.", call.number, call.name(), untrackable.reason));
    }
  }

  void keep_everything(std::string why) {
    flow().reads(plan::Cell::everything);
    everything_ = flow().take_root();
    why_everything_ = std::move(why);
    if (pictures_.empty()) frame_start_of_picture_ = frame_start_;
  }

  Plan solve() {
    std::vector<Flow::Root> roots = pictures_;
    if (everything_ && everything_->mark.entry == 0) roots.clear();
    if (everything_) roots.push_back(*everything_);
    if (request_.whole_frame && roots.front().mark.entry > frame_start_of_picture_.entry) {
      flow().reads(plan::Cell::everything);
      roots = {flow().take_root()};
      roots[0].mark = frame_start_of_picture_;
    }
    const Flow::Solution solution = flow().solve(roots, frame_start_of_picture_.position);
    Plan plan{by_number(solution.verdicts)};
    if (!why_everything_.empty()) plan.explanation.push_back(why_everything_);
    explain(solution.reasons, plan.explanation);
    return plan;
  }

  /// Calls that had not returned at the last position run.
  std::vector<Plan::Verdict> by_number(const std::vector<Plan::Verdict>& by_position) const {
    std::vector<Plan::Verdict> verdicts;
    for (auto run = runs_.begin(); run != runs_.end() && run->position < by_position.size(); ++run) {
      const std::size_t end = run + 1 != runs_.end() ? run[1].position : position_;
      const std::size_t count = std::min(end, by_position.size()) - run->position;
      if (run->number + count > verdicts.size()) verdicts.resize(run->number + count, Plan::Verdict::run);
      std::copy_n(by_position.data() + run->position, count, verdicts.data() + run->number);
    }
    return verdicts;
  }

  CallNumber number_at(Position position) const {
    const Run& run = *std::prev(std::ranges::upper_bound(runs_, position, {}, &Run::position));
    return run.number + (position - run.position);
  }

  void explain(std::vector<Flow::Reason> reasons, Strings& lines) const {
    constexpr std::size_t kMostLines = 20;
    std::ranges::stable_sort(reasons, std::greater(), &Flow::Reason::renders);
    for (const Flow::Reason& reason : std::span(reasons).first(std::min(reasons.size(), kMostLines))) {
      const plan::Label& label = reason.object;
      const std::string_view kind =
          label.kind != nullptr ? label.kind : "the state of a vertex array or a display list";
      const std::string renders = reason.renders == 1
                                      ? fmt::format("1 render of an earlier frame (call {})", number_at(reason.last))
                                      : fmt::format("{} renders of earlier frames (calls {} to {})", reason.renders,
                                                    number_at(reason.first), number_at(reason.last));
      lines.push_back(fmt::format("{}{} keeps {} alive: call {} can read it, and nothing overwrites it before that.",
                                  kind, label.name != 0 ? fmt::format(" {}", label.name) : "", renders,
                                  number_at(reason.reader)));
    }
    if (reasons.size() > kMostLines)
      lines.push_back(fmt::format("{} more objects keep renders alive.", reasons.size() - kMostLines));
    if (lines.empty()) lines.emplace_back("No render of an earlier frame reaches the picture.");
  }

  const PlanRequest& request_;
  plan::Tracker tracker_;
  RenderTracker renders_;
  std::set<CallNumber> targets_;  ///< Those still to come.
  std::set<CallNumber> stops_;
  Position position_ = 0;
  std::vector<Run> runs_ = {{}};
  Flow::Mark frame_start_;
  Flow::Mark frame_start_of_picture_;  ///< Of the first one.
  std::vector<Flow::Root> pictures_;
  std::optional<Flow::Root> everything_;  ///< From here on, every call runs.
  std::string why_everything_;
};

}  // namespace

Plan make_plan(const PlanRequest& request) { return Planner(request).plan(); }

}  // namespace retrace
