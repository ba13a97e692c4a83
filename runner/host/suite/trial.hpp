#pragma once

#include <string>

#include "driver/replay.hpp"
#include "store/store.hpp"
#include "suite/row_folder.hpp"
#include "suite/run.hpp"
#include "suite/verdict.hpp"

namespace retrace {

/// One try of a row: one or two replays, the verdict, and the pictures in the row's folder.
class Trial {
 public:
  /// All four must outlive the object.
  Trial(const Row& row, const StoredTrace& trace, const RowFolder& folder, RunObserver& observer);

  /// Holds the picture against the golden.
  Result check(bool fast_forward);
  /// The same in full, but writes the golden where `mode` asks for it.
  Result update(UpdateMode mode);

  /// Whether two replays that should have agreed did not, which may be chance.
  bool replays_disagreed() const { return replays_disagreed_; }

 private:
  /// A replay and what it was worth. Where the replay went wrong, the verdict's status and message say that.
  struct Take {
    Replay replay;
    Verdict verdict;
  };

  Take take(bool fast_forward) const;
  void confirm(Take& full, const Take& fast);
  void refuse(Take& first, const Take& second, std::string message);
  void write_expectation(Take& take);
  Result conclude(const Take& take) const;

  const Row& row_;
  const StoredTrace& trace_;
  const RowFolder& folder_;
  RunObserver& observer_;
  bool replays_disagreed_ = false;
  std::optional<GoldenChange> change_;
};

}  // namespace retrace
