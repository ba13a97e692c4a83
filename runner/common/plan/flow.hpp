#pragma once

#include <cstdint>
#include <deque>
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
    Label object;
    std::size_t renders = 0;
    Position first = 0;
    Position last = 0;
    Position reader = 0;  ///< The call that reads what the last of them left.
  };
  struct Solution {
    std::vector<Plan::Verdict> verdicts;  ///< By position, up to the last root.
    std::vector<Reason> reasons;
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
  /// Replaces what an earlier step of the same key wrote. Parts may overlap, so they are only ever read as a whole.
  Flow& replaces_part(Cell whole, const Key& key);
  void end_step();

  /// These mark the current unit.
  void must_run() { flags_ |= kMustRun; }
  void rely() { flags_ |= kRelied; }
  void is_render() { flags_ |= kRender; }

  void count_call() { ++calls_in_unit_; }
  void end_unit();
  /// Counts one more call into the unit that ended last.
  void extend_last_unit();

  Mark mark() const { return {entries_.size(), position_}; }
  /// Takes the current step out of the record.
  Root take_root();
  void discard_step() { step_.clear(); }
  /// Whether the record has reached the memory that it may take.
  bool is_full() const;

  /// Roots are in order. Only renders before `explain_before` are given reasons.
  Solution solve(std::span<const Root> roots, Position explain_before) const;

 private:
  class Search;

  /// An entry is a tag in the lowest bits, and a cell, the offset of a shared step, or a unit's calls and flags.
  enum class Tag : std::uint32_t { read, need, change, replace, shared_step, step_end, unit_end };
  static constexpr int kTagBits = 3;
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
  std::vector<std::uint32_t> step_;
  std::uint32_t flags_ = 0;
  std::uint32_t calls_in_unit_ = 0;
  Position position_ = 0;
};

}  // namespace retrace::plan
