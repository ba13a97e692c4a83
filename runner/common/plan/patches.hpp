#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "plan/area.hpp"
#include "plan/flow.hpp"

namespace retrace::plan {

// Writes to parts of an image or a buffer. Each part is a cell below that of the whole, and is hidden once later writes
// have covered all of it. These functions add to the current step.

/// The rectangles of one flat image.
class Patches {
 public:
  explicit Patches(Cell whole) : whole_(whole) {}

  /// Returns the cell that stands for the new pixels.
  Cell replace(Flow& flow, const Area& area);
  void change(Flow& flow, const Area& area);
  void read(Flow& flow, const Area& area) const;

 private:
  struct Patch {
    Area area;
    Cell cell;
    std::vector<Area> visible;
  };

  /// Makes it visible again. Nothing where there are too many to follow.
  std::optional<Cell> lay(Flow& flow, const Area& area);

  Cell whole_;
  std::vector<Patch> patches_;
  bool is_crowded_ = false;  ///< Some parts are not among `patches_`.
};

/// The ranges of one buffer.
class ByteRanges {
 public:
  /// Returns the cell that stands for the new bytes.
  Cell replace(Flow& flow, Cell whole, std::uint64_t offset, std::uint64_t size);
  /// All of the buffer is dead.
  void hide(Flow& flow, Cell whole);

 private:
  struct Range {
    std::uint64_t end;
    Cell cell;
  };

  void split_at(std::uint64_t offset);

  std::map<std::uint64_t, Range> visible_;  ///< By first byte.
  std::unordered_map<Cell, int> counts_;    ///< Of visible ranges.
  std::vector<Cell> spare_;                 ///< Hidden cells are used again, so that a ring buffer takes few.
};

}  // namespace retrace::plan
