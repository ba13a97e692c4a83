#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "plan/plan.hpp"

namespace retrace::plan {

/// Something that holds a value: an image, a uniform, a switch. Cells form a tree, and what is done to a cell is done
/// to all below it.
enum class Cell : std::uint32_t { everything = 0 };

/// Tells the parts of one cell apart.
struct Key {
  std::uint32_t kind = 0;
  std::uint64_t first = 0;
  std::uint64_t second = 0;

  bool operator==(const Key&) const = default;
};

/// What a cell is called in explanations, such as {"texture", 3}.
struct Label {
  const char* kind = nullptr;
  std::uint64_t name = 0;
};

/// Calls are counted in the order in which they are replayed, which with threads is not that of their numbers.
using Position = std::uint32_t;

/// The record of what each call reads and writes, and the search through it for the calls that matter. Knows no GL.
///
/// Calls come in units that run or are left out together: mostly one call, or all from glBegin to glEnd. A unit is a
/// row of steps. A step is live if a cell that it writes is read by a live step before it is replaced, and a unit runs
/// if one of its steps is live. The other steps of that unit then run too, on stale inputs, and spoil only cells that
/// are not live, provided that they write where the record says: that is what needs() is for.
class Flow {
 public:
  /// A place between two units.
  struct Mark {
    std::size_t entry = 0;
    Position position = 0;
  };
  /// A step that is live whatever follows it, such as the taking of a picture.
  struct Root {
    Mark mark;
    std::vector<std::uint32_t> step;
  };
  /// Renders that run because of one object.
  struct Reason {
    Cell cell = Cell::everything;
    Label object;
    std::size_t renders = 0;
    std::uint64_t cost = 0;
    Position first = 0;
    Position last = 0;
    Position reader = 0;  ///< The call that reads what the last of them left.
  };
  struct Solution {
    std::vector<Plan::Verdict> verdicts;  ///< By position, up to the last root.
    std::vector<Reason> reasons;
    std::uint64_t cost = 0;         ///< Of all that runs.
    std::vector<Position> renders;  ///< Those that run, last first.
    std::vector<Position> work;     ///< The same for all units that have a cost.
    std::vector<Position> unseen;   ///< The same for the renders that run although nothing reads what they write.
    /// For each watch() that runs, the first call that reads what it left; nothing where none does.
    std::map<Position, std::optional<Position>> readers;
    std::set<std::pair<Position, Cell>> hidden_by_roots;  ///< The cells that were live there.
  };

  Flow();

  Cell add_cell(Cell whole = Cell::everything, Label label = {});
  /// The same cell for the same key.
  Cell part(Cell whole, const Key& key);

  /// The step's result depends on the cell. Reads come before the writes of their step.
  Flow& reads(Cell cell) { return add(Tag::read, cell); }
  /// The cell must be right whenever the unit runs, even if this step is not live.
  Flow& needs(Cell cell) { return add(Tag::need, cell); }
  /// What the cell held before may still show.
  Flow& changes(Cell cell) { return add(Tag::change, cell); }
  /// Nothing that the cell held before shows any more.
  Flow& replaces(Cell cell) { return add(Tag::replace, cell); }
  /// What the cell held before is dead, whether or not this unit runs: other cells say what stands in its place.
  Flow& hides(Cell cell) { return add(Tag::hide, cell); }
  /// That earlier call runs whenever this unit does.
  Flow& needs_call(Position call) { return add(Tag::call, static_cast<Cell>(call)); }
  /// Replaces what an earlier step of the same key wrote. Parts may overlap, so they are only ever read as a whole.
  Flow& replaces_part(Cell whole, const Key& key);
  void end_step();

  /// These mark the current unit.
  void must_run() { flags_ |= kMustRun; }
  void rely() { flags_ |= kRelied; }
  void is_render() { flags_ |= kRender; }

  /// An estimate, in nanoseconds of a software driver. Unlike a measurement it is the same on every run.
  void costs(std::uint64_t cost) { cost_ += cost; }
  /// It runs whenever that earlier call does.
  void follows(Position call) { links_.push_back({call, position_}); }
  /// It waits for the work before `fence`. So it runs if some of that does, and no wait of its kind has covered that.
  void waits(std::uint64_t kind, Position fence, bool only_for_renders) {
    waits_.push_back({kind, position_, fence, only_for_renders});
  }
  /// Asks for its entry in Solution::readers.
  void watch(Cell cell) { watched_.push_back({position_, cell}); }
  void count_call() { ++calls_in_unit_; }
  void end_unit();
  /// Counts one more call into the unit that ended last.
  void extend_last_unit();

  /// Of the first call of the current unit.
  Position position() const { return position_; }
  Mark mark() const { return {entries_.size(), position_}; }
  /// Takes the current step out of the record.
  Root take_root();
  void discard_step() { step_.clear(); }
  /// Whether the record has reached the memory that it may take, which is `scale` times the usual.
  bool is_full(std::size_t scale = 1) const;
  /// Whether there is room for cells that only make the record finer.
  bool has_spare_cells() const;

  /// Roots are in order. Only renders before `explain_before` are given reasons.
  /// The calls that are marked in `forced` run as well.
  Solution solve(std::span<const Root> roots, Position explain_before, std::vector<bool> forced = {}) const;

 private:
  class Search;

  /// An entry is a tag in the lowest bits, and a cell, a position, the offset of a shared step, or a unit's calls and
  /// flags.
  enum class Tag : std::uint32_t { read, need, change, replace, hide, call, shared_step, step_end, unit_end };
  static constexpr int kTagBits = 4;
  static constexpr std::uint32_t kMustRun = 1, kRelied = 2, kRender = 4, kOneCall = 8;

  static std::uint32_t entry(Tag tag, std::uint32_t payload) {
    return payload << kTagBits | static_cast<std::uint32_t>(tag);
  }
  Flow& add(Tag tag, Cell cell) {
    step_.push_back(entry(tag, static_cast<std::uint32_t>(cell)));
    return *this;
  }
  void store_step();
  std::uint32_t share_step();
  bool force_followers(const Solution& solution, bool all, std::vector<bool>& forced) const;

  struct Link {
    Position leader;
    Position follower;
  };
  struct Wait {
    std::uint64_t kind;
    Position position;
    Position fence;
    bool only_for_renders;
  };

  struct PartKey {
    Cell whole;
    Key key;
    bool operator==(const PartKey&) const = default;
  };
  struct PartHash {
    std::size_t operator()(const PartKey& part) const noexcept;
  };

  std::vector<Cell> wholes_;
  std::unordered_map<Cell, Label> labels_;
  std::unordered_map<PartKey, Cell, PartHash> parts_;

  std::deque<std::uint32_t> entries_;
  std::vector<std::uint32_t> shared_steps_;  ///< Long steps, each once: its length, then its entries.
  std::unordered_map<std::size_t, std::uint32_t> shared_by_hash_;
  std::deque<Link> links_;
  std::deque<Wait> waits_;
  std::deque<std::pair<Position, std::uint32_t>> costs_;
  std::deque<std::pair<Position, Cell>> watched_;
  std::vector<std::uint32_t> step_;
  std::uint64_t cost_ = 0;
  std::uint32_t flags_ = 0;
  std::uint32_t calls_in_unit_ = 0;
  Position position_ = 0;
};

}  // namespace retrace::plan
