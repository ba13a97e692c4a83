#include "plan/analysis.hpp"

#include <algorithm>
#include <utility>

#include "trace/reader.hpp"

namespace retrace::plan {

Analysis::Analysis(const PlanRequest& request, Caution caution, const AtFrameStart& at_frame_start,
                   std::set<CallNumber> refused)
    : request_(request),
      tracker_(first_window_size(request.spec), request.outline.windows),
      targets_(request.targets.begin(), request.targets.end()),
      stops_(request.everything_from.begin(), request.everything_from.end()),
      refused_(std::move(refused)) {
  tracker_.caution = caution;
  TraceReader reader(request_.trace);
  const std::vector<CallNumber>& frame_ends = request_.outline.frame_ends;
  auto frame_end = frame_ends.begin();
  while ((!targets_.empty() || is_picture_due_) && !everything_) {
    const Call* const next = reader.next();
    if (next == nullptr) {  // A target that is missing is the replay's to report.
      pictures_.clear();
      return;
    }
    Call call = *next;
    call.thread = request_.spec.thread_of(call.thread);
    const bool ends_frame = frame_end != frame_ends.end() && *frame_end == call.number;
    if (ends_frame) ++frame_end;
    follow(call, ends_frame);
    if (!ends_frame || everything_ || !tracker_.is_between_units()) continue;
    frame_start_ = tracker_.flow.mark();
    const bool holds_target = !targets_.empty() && (frame_end == frame_ends.end() || *targets_.begin() <= *frame_end);
    if (at_frame_start && holds_target && tracker_.has_context()) at_frame_start(tracker_, call);
  }
}

void Analysis::follow(const Call& call, bool ends_frame) {
  is_picture_due_ |= targets_.erase(call.number) > 0;
  if (call.number != runs_.back().number + (position_ - runs_.back().position))
    runs_.push_back({position_, call.number});
  ++position_;
  try {
    if (stops_.contains(call.number)) {
      tracker_.abandon();
      return keep_everything("");
    }
    if (renders_.follow(call).ends) tracker_.flow.is_render();
    if (refused_.contains(call.number) && tracker_.is_between_units()) {
      tracker_.flow.count_call();
      tracker_.flow.end_unit();
    } else {
      tracker_.follow(call, ends_frame);
    }
    // The picture is taken at glEnd. Only a plan that is not cautious runs its targets, and so waits for that call.
    if (!is_picture_due_ || (tracker_.primitive && !tracker_.is_cautious() && !tracker_.is_in_list())) return;
    is_picture_due_ = false;
    if (!tracker_.is_between_units()) {
      tracker_.abandon();
      return keep_everything(fmt::format("Call {} is within a primitive or a display list.", call.number));
    }
    if (pictures_.empty()) frame_start_of_picture_ = frame_start_;
    keeps_everything_ |= !tracker_.has_context();
    if (frame_start_.position > 0) ends_before_pictures_.push_back(frame_start_.position - 1);
    pictures_.push_back(tracker_.picture(request_.spec.snapshot_window));
  } catch (const Untrackable& untrackable) {
    keep_everything(fmt::format("Every call from {} ({}) runs: {}.", call.number, call.name(), untrackable.reason));
  }
}

void Analysis::keep_everything(std::string why) {
  everything_ = tracker_.flow.reads(Cell::everything).take_root();
  why_everything_ = std::move(why);
  keeps_everything_ = true;
  if (pictures_.empty()) frame_start_of_picture_ = frame_start_;
}

Flow::Solution Analysis::solve(std::span<const Flow::Root> cuts, CallNumber forced_until) {
  std::vector<Flow::Root> roots = pictures_;
  if (everything_ && everything_->mark.entry == 0) roots.clear();
  if (everything_) roots.push_back(*everything_);
  if (request_.whole_frame && !roots.empty() && roots.front().mark.entry > frame_start_of_picture_.entry) {
    roots = {tracker_.flow.reads(Cell::everything).take_root()};
    roots[0].mark = frame_start_of_picture_;
  }
  // A picture at the end of a frame is taken before a cut at the start of the next.
  roots.insert(roots.end(), cuts.begin(), cuts.end());
  std::ranges::stable_sort(roots, {}, [](const Flow::Root& root) { return root.mark.entry; });

  std::vector<bool> forced(position_ + 1);
  for (Position position = 0; position < position_ && number_at(position) < forced_until; ++position)
    forced[position] = true;
  for (const Flow::Root& picture : pictures_) forced[picture.mark.position - 1] = !tracker_.is_cautious();
  // A trimmed trace keeps its loading apart from the target's frame, which is timed and served.
  for (const Position end : ends_before_pictures_) forced[end] = forced[end] || !tracker_.is_cautious();
  return tracker_.flow.solve(roots, frame_start_of_picture_.position, std::move(forced));
}

Plan Analysis::plan_of(const Flow::Solution& solution) const {
  if (pictures_.empty() && !everything_) return {};
  Plan plan{by_number(solution.verdicts)};
  for (const Position render : solution.unseen) plan.unseen_renders.insert(number_at(render));
  if (!why_everything_.empty()) plan.explanation.push_back(why_everything_);
  explain(solution, plan.explanation);
  return plan;
}

/// Calls that had not returned at the last position run.
std::vector<Plan::Verdict> Analysis::by_number(const std::vector<Plan::Verdict>& by_position) const {
  std::vector<Plan::Verdict> verdicts;
  for (auto run = runs_.begin(); run != runs_.end() && run->position < by_position.size(); ++run) {
    const std::size_t end = run + 1 != runs_.end() ? run[1].position : position_;
    const std::size_t count = std::min(end, by_position.size()) - run->position;
    if (run->number + count > verdicts.size()) verdicts.resize(run->number + count, Plan::Verdict::run);
    std::copy_n(by_position.data() + run->position, count, verdicts.data() + run->number);
  }
  return verdicts;
}

CallNumber Analysis::number_at(Position position) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, position, {}, &Run::position));
  return run.number + (position - run.position);
}

}  // namespace retrace::plan
