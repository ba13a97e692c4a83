#include <algorithm>
#include <map>

#include "plan/flow.hpp"

namespace retrace::plan {

/// Walks the record backwards and keeps the set of live cells. A cell is live if it, or a cell above or below it, was
/// read more recently on this walk than it was replaced; times make that cheap however many cells a read covers.
class Flow::Search {
 public:
  Search(const Flow& flow, Position explain_before)
      : flow_(flow), explain_before_(explain_before), cells_(flow.wholes_.size()) {
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].whole = static_cast<std::uint32_t>(flow.wholes_[i]);
  }

  Solution run(std::span<const Root> roots) {
    Solution solution;
    Mark at = roots.back().mark;
    solution.verdicts.resize(at.position, Plan::Verdict::leave_out);
    while (true) {
      for (; !roots.empty() && roots.back().mark.entry == at.entry; roots = roots.first(roots.size() - 1)) {
        position_ = at.position - 1;
        apply(roots.back().step, true);
      }
      if (at.entry == 0) break;
      const std::uint32_t unit = load_unit(at);
      position_ = at.position - 1;
      at.position -= unit / kOneCall;
      if (!run_unit(unit)) continue;
      const auto verdict = (unit & kRelied) != 0 ? Plan::Verdict::rely_on : Plan::Verdict::run;
      std::fill_n(solution.verdicts.begin() + at.position, unit / kOneCall, verdict);
    }
    for (const auto& [cell, reason] : reasons_) solution.reasons.push_back(reason);
    return solution;
  }

 private:
  using Step = std::span<const std::uint32_t>;

  struct Times {
    std::uint32_t whole = 0;
    std::uint32_t read = 0;
    std::uint32_t part_read = 0;
    std::uint32_t replaced = 0;
    Position reader = 0;
  };

  static Tag tag_of(std::uint32_t entry) { return static_cast<Tag>(entry & ((1 << kTagBits) - 1)); }
  static std::uint32_t payload_of(std::uint32_t entry) { return entry >> kTagBits; }

  /// Fills steps_ with those of the unit that ends at `at`, last first, and returns its calls and flags.
  std::uint32_t load_unit(Mark& at) {
    const auto first = flow_.entries_.begin();
    auto next = first + at.entry;
    const std::uint32_t unit = payload_of(*--next);
    entries_.clear();
    while (next != first && tag_of(next[-1]) != Tag::unit_end) entries_.push_back(*--next);
    at.entry -= entries_.size() + 1;

    steps_.clear();
    for (auto start = entries_.begin(); start != entries_.end();) {
      const auto end = std::find(start, entries_.end(), entry(Tag::step_end, 0));
      if (start != end && tag_of(*start) == Tag::shared_step) {
        const std::uint32_t* const shared = &flow_.shared_steps_[payload_of(*start)];
        steps_.emplace_back(shared, shared[-1]);
      } else if (start != end) {
        steps_.emplace_back(start, end);
      }
      start = end == entries_.end() ? end : end + 1;
    }
    return unit;
  }

  bool run_unit(std::uint32_t unit) {
    std::uint32_t cause = 0;
    for (auto step = steps_.begin(); step != steps_.end() && cause == 0; ++step) cause = live_output(*step);
    if (cause == 0 && (unit & kMustRun) == 0) return false;
    if (cause != 0 && (unit & kRender) != 0 && position_ < explain_before_) note_reason(cause);
    for (const Step step : steps_) apply(step, live_output(step) != 0);
    return true;
  }

  /// A live cell that the step writes, or 0.
  std::uint32_t live_output(Step step) const {
    for (const std::uint32_t access : step) {
      const Tag tag = tag_of(access);
      if ((tag == Tag::change || tag == Tag::replace) && is_live(payload_of(access))) return payload_of(access);
    }
    return 0;
  }

  bool is_live(std::uint32_t cell) const {
    std::uint32_t read = std::max(cells_[cell].part_read, cells_[0].read);
    std::uint32_t replaced = 0;
    for (; cell != 0; cell = cells_[cell].whole) {
      read = std::max(read, cells_[cell].read);
      replaced = std::max(replaced, cells_[cell].replaced);
    }
    return read > replaced;
  }

  void apply(Step step, bool is_live) {
    clock_ += 2;
    for (const std::uint32_t access : step) {
      const Tag tag = tag_of(access);
      Times* cell = &cells_[payload_of(access)];
      if (tag == Tag::replace) cell->replaced = clock_;
      if (tag != Tag::need && !(tag == Tag::read && is_live)) continue;
      cell->read = clock_ + 1;
      cell->reader = position_;
      while (cell->whole != 0) {
        cell = &cells_[cell->whole];
        cell->part_read = clock_ + 1;
        cell->reader = position_;
      }
    }
  }

  void note_reason(std::uint32_t cell) {
    while (cells_[cell].whole != 0 && !flow_.labels_.contains(Cell{cell})) cell = cells_[cell].whole;
    const auto [found, is_new] = reasons_.try_emplace(cell);
    Reason& reason = found->second;
    if (is_new) {
      const auto label = flow_.labels_.find(Cell{cell});
      if (label != flow_.labels_.end()) reason.object = label->second;
      reason.last = position_;
      const bool read_itself = std::max(cells_[cell].read, cells_[cell].part_read) > cells_[0].read;
      reason.reader = cells_[read_itself ? cell : 0].reader;
    }
    reason.first = position_;
    ++reason.renders;
  }

  const Flow& flow_;
  Position explain_before_;
  std::vector<Times> cells_;
  std::uint32_t clock_ = 0;
  Position position_ = 0;
  std::vector<std::uint32_t> entries_;
  std::vector<Step> steps_;
  std::map<std::uint32_t, Reason> reasons_;
};

Flow::Solution Flow::solve(std::span<const Root> roots, Position explain_before) const {
  return roots.empty() ? Solution{} : Search(*this, explain_before).run(roots);
}

}  // namespace retrace::plan
