#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "model/renders.hpp"
#include "plan/tracker.hpp"

namespace retrace::plan {

/// Follows a trace up to its last target. The record can then be searched any number of times for what the pictures
/// need.
class Analysis {
 public:
  /// Called after the call that ends the frame before a target's, where the record can be cut.
  using AtFrameStart = std::function<void(Tracker&, const Call&)>;

  /// `request` must outlive it. The `refused` calls are taken to do nothing.
  Analysis(const PlanRequest& request, Caution caution, const AtFrameStart& at_frame_start = {},
           std::set<CallNumber> refused = {});

  /// Whether every call from some place on runs, which only a cautious analysis allows for.
  bool keeps_everything() const { return keeps_everything_; }
  /// `cuts` are further roots. The calls before `forced_until` run, and unless the analysis is cautious, the
  /// targets and the ends of the frames before them.
  Flow::Solution solve(std::span<const Flow::Root> cuts = {}, CallNumber forced_until = 0);
  Plan plan_of(const Flow::Solution& solution) const;

  const Tracker& tracker() const { return tracker_; }
  CallNumber number_at(Position position) const;

 private:
  /// Calls that returned in the order of their numbers, by the first of them.
  struct Run {
    Position position = 0;
    CallNumber number = 0;
  };

  void follow(const Call& call, bool ends_frame);
  void keep_everything(std::string why);
  std::vector<Plan::Verdict> by_number(const std::vector<Plan::Verdict>& by_position) const;
  /// In explanation.cpp.
  void explain(const Flow::Solution& solution, Strings& lines) const;

  const PlanRequest& request_;
  Tracker tracker_;
  RenderTracker renders_;
  std::set<CallNumber> targets_;  ///< Those still to come.
  bool is_picture_due_ = false;
  std::set<CallNumber> stops_;
  std::set<CallNumber> refused_;
  Position position_ = 0;
  std::vector<Run> runs_ = {{}};
  Flow::Mark frame_start_;
  Flow::Mark frame_start_of_picture_;  ///< Of the first one.
  std::vector<Flow::Root> pictures_;
  std::vector<Position> ends_before_pictures_;  ///< The calls that end the frames before theirs.
  std::optional<Flow::Root> everything_;        ///< From here on, every call runs.
  std::string why_everything_;
  bool keeps_everything_ = false;
};

}  // namespace retrace::plan
