#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/gate.hpp"
#include "base/image.hpp"
#include "protocol/bisect_task.hpp"

namespace retrace {

/// An output and its bytes, bottom row first. The bytes are empty where it cannot be read.
struct OutputValues {
  RenderOutput facts;
  std::vector<std::uint8_t> bytes;
};

struct OutputPair {
  OutputValues good;
  OutputValues bad;
};

/// What counts as a difference.
struct Strictness {
  Gate gate;           ///< Its local check judges all images; its crop and ignored parts apply to the window.
  bool exact = false;  ///< Any bit counts.
};

struct OutputDifference {
  OutputPair values;
  std::string note;           ///< What the patches cannot say, such as the first words that differ in a buffer.
  std::vector<Rect> patches;  ///< Largest first. A buffer has one, in words along x.
  Image good;                 ///< These are empty for a buffer, and for a side that cannot be read.
  Image bad;
};

/// The pixels or words of an output that differed before its first render, and that no render has changed since.
/// GL leaves new storage undefined, so they are no difference.
class UndefinedParts {
 public:
  explicit UndefinedParts(OutputPair at_first);

  /// For another run, in which the same parts may hold other values.
  void start_again(OutputPair at_first) { at_first_ = std::move(at_first); }
  /// False once nothing is left.
  bool forget_changed(const OutputPair& now);
  /// The bad side, with the good side's values in these parts.
  OutputValues hidden_in(const OutputPair& now) const;

 private:
  bool fits(const OutputPair& now) const;
  bool is_untouched(const OutputPair& now, std::size_t element) const;

  OutputPair at_first_;
  std::vector<bool> elements_;
};

/// False where one side cannot be read, and that is no fault of the bad side's drawing.
bool is_comparable(const RenderOutput& good, const RenderOutput& bad);

/// Nothing where the two are equal but for noise and for the undefined parts, of which there may be none.
std::optional<OutputDifference> find_difference(const OutputPair& values, const UndefinedParts* undefined,
                                                const Strictness& strictness);

}  // namespace retrace
