#include <algorithm>
#include <map>

#include "plan/flow.hpp"

namespace retrace::plan {

/// Walks the record backwards and keeps the set of live cells. A cell is live if it, or a cell above or below it, was
/// read more recently on this walk than it was replaced; times make that cheap however many cells a read covers.
class Flow::Search {
 public:
  Search(const Flow& flow, Position explain_before, std::vector<bool> forced)
      : flow_(flow), explain_before_(explain_before), forced_(std::move(forced)), cells_(flow.wholes_.size()) {
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].whole = static_cast<std::uint32_t>(flow.wholes_[i]);
  }

  Solution run(std::span<const Root> roots) {
    Solution& solution = solution_;
    Mark at = roots.back().mark;
    solution.verdicts.resize(at.position, Plan::Verdict::leave_out);
    while (true) {
      for (; !roots.empty() && roots.back().mark.entry == at.entry; roots = roots.first(roots.size() - 1)) {
        position_ = at.position - 1;
        for (const std::uint32_t access : roots.back().step) {
          if (tag_of(access) == Tag::hide && is_live(payload_of(access)))
            solution.hidden_by_roots.emplace(at.position, Cell{payload_of(access)});
        }
        apply(roots.back().step, true);
      }
      if (at.entry == 0) break;
      const std::uint32_t unit = load_unit(at);
      position_ = at.position - 1;
      at.position -= unit / kOneCall;
      if (!run_unit(unit, at.position)) continue;
      const auto verdict = (unit & kRelied) != 0 ? Plan::Verdict::rely_on : Plan::Verdict::run;
      std::fill_n(solution.verdicts.begin() + at.position, unit / kOneCall, verdict);
    }
    for (const auto& [cell, reason] : reasons_) solution.reasons.push_back(reason);
    return std::move(solution);
  }

 private:
  using Step = std::span<const std::uint32_t>;

  struct Times {
    std::uint32_t whole = 0;
    std::uint32_t read = 0;
    std::uint32_t part_read = 0;
    std::uint32_t replaced = 0;
    Position reader = 0;
    Position part_reader = 0;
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

  /// What a list by position holds for this one. Positions are asked for in falling order.
  template <class T>
  static const T* entry_at(const std::deque<std::pair<Position, T>>& list, std::size_t& left, Position position) {
    while (left > 0 && list[left - 1].first > position) --left;
    return left > 0 && list[left - 1].first == position ? &list[left - 1].second : nullptr;
  }

  bool run_unit(std::uint32_t unit, Position first) {
    std::uint32_t cause = 0;
    for (auto step = steps_.begin(); step != steps_.end() && cause == 0; ++step) cause = live_output(*step);
    bool runs = cause != 0 || (unit & kMustRun) != 0;
    for (Position call = first; call < first + unit / kOneCall && !runs; ++call) runs = forced_[call];
    if (runs) account_for(unit, first, cause);
    for (const Step step : steps_) runs ? apply(step, live_output(step) != 0) : hide(step);
    return runs;
  }

  void account_for(std::uint32_t unit, Position first, std::uint32_t cause) {
    const std::uint32_t* const cost = entry_at(flow_.costs_, costs_left_, first);
    if (cost != nullptr) {
      solution_.cost += *cost;
      solution_.work.push_back(first);
    }
    if (const Cell* const watched = entry_at(flow_.watched_, watched_left_, first)) {
      const auto cell = static_cast<std::uint32_t>(*watched);
      solution_.readers[first] = is_live(cell) ? std::optional(reader_of(cell)) : std::nullopt;
    }
    if ((unit & kRender) == 0) return;
    solution_.renders.push_back(first);
    if (cause == 0) solution_.unseen.push_back(first);
    if (cause != 0 && position_ < explain_before_) note_reason(cause, cost != nullptr ? *cost : 0);
  }

  void hide(Step step) {
    for (const std::uint32_t access : step)
      if (tag_of(access) == Tag::hide) cells_[payload_of(access)].replaced = clock_ += 2;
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
      if (tag == Tag::call) {
        forced_[payload_of(access)] = true;
        continue;
      }
      Times* cell = &cells_[payload_of(access)];
      if (tag == Tag::replace || tag == Tag::hide) cell->replaced = clock_;
      if (tag != Tag::need && !(tag == Tag::read && is_live)) continue;
      cell->read = clock_ + 1;
      cell->reader = position_;
      while (cell->whole != 0) {
        cell = &cells_[cell->whole];
        cell->part_read = clock_ + 1;
        cell->part_reader = position_;
      }
    }
  }

  /// The first call after this place that reads the cell, a cell above it or one below it.
  Position reader_of(std::uint32_t cell) const {
    std::pair<std::uint32_t, Position> first{cells_[cell].part_read, cells_[cell].part_reader};
    for (; cell != 0; cell = cells_[cell].whole) first = std::max(first, {cells_[cell].read, cells_[cell].reader});
    return std::max(first, {cells_[0].read, cells_[0].reader}).second;
  }

  void note_reason(std::uint32_t cell, std::uint32_t cost) {
    const Position reader = reader_of(cell);
    while (cells_[cell].whole != 0 && !flow_.labels_.contains(Cell{cell})) cell = cells_[cell].whole;
    const auto [found, is_new] = reasons_.try_emplace(cell);
    Reason& reason = found->second;
    if (is_new) {
      const auto label = flow_.labels_.find(Cell{cell});
      if (label != flow_.labels_.end()) reason.object = label->second;
      reason.last = position_;
      reason.cell = Cell{cell};
      reason.reader = reader;
    }
    reason.first = position_;
    reason.cost += cost;
    ++reason.renders;
  }

  const Flow& flow_;
  Position explain_before_;
  std::vector<bool> forced_;
  std::vector<Times> cells_;
  Solution solution_;
  std::size_t costs_left_ = flow_.costs_.size();
  std::size_t watched_left_ = flow_.watched_.size();
  std::uint32_t clock_ = 0;
  Position position_ = 0;
  std::vector<std::uint32_t> entries_;
  std::vector<Step> steps_;
  std::map<std::uint32_t, Reason> reasons_;
};

/// Tells whether that adds a call to those that run.
bool Flow::force_followers(const Solution& solution, bool all, std::vector<bool>& forced) const {
  const auto is_left_out = [&](Position call) {
    return call < solution.verdicts.size() && solution.verdicts[call] == Plan::Verdict::leave_out;
  };
  bool adds = false;
  const auto force = [&](Position call) {
    adds |= is_left_out(call);
    forced[call] = true;
  };
  for (const Link& link : links_)
    if (all || !is_left_out(link.leader)) force(link.follower);

  std::unordered_map<std::uint64_t, Position> covered;
  for (const Wait& wait : waits_) {
    const std::vector<Position>& work = wait.only_for_renders ? solution.renders : solution.work;
    const auto latest = std::ranges::upper_bound(work, wait.fence, std::greater());
    if (!all && (latest == work.end() || *latest < covered[wait.kind])) continue;
    force(wait.position);
    covered[wait.kind] = wait.fence;
  }
  return adds;
}

Flow::Solution Flow::solve(std::span<const Root> roots, Position explain_before, std::vector<bool> forced) const {
  // A follower may need calls that have followers of their own. Such chains are short, and a long one is cut short.
  constexpr int kMostRounds = 16;
  if (roots.empty()) return {};
  forced.resize(position_ + 1);
  for (int round = 1;; ++round) {
    Solution solution = Search(*this, explain_before, forced).run(roots);
    if (!force_followers(solution, round >= kMostRounds, forced)) return solution;
  }
}

}  // namespace retrace::plan
