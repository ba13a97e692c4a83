#pragma once

#include <string>

#include "driver/replay.hpp"
#include "store/store.hpp"
#include "suite/row_folder.hpp"
#include "suite/run.hpp"
#include "suite/verdict.hpp"

namespace retrace {

/// One attempt at a row: one or two replays, the verdict, and the pictures in the row's folder.
class RowAttempt {
 public:
  /// All four must outlive the object.
  RowAttempt(const Row& row, const StoredTrace& trace, const RowFolder& folder, RunObserver& observer);

  /// Holds the picture against the golden.
  Result check(bool fast_forward);
  /// The same in full, but writes the golden where `mode` asks for it.
  Result update(UpdateMode mode);

  /// Whether two replays that should have agreed did not, which may be chance.
  bool replays_disagreed() const { return replays_disagreed_; }

  /// Whether the replay ended well, and its picture is not the expected one.
  bool found_mismatch() const { return found_mismatch_; }

 private:
  /// A replay and what it was worth. Where the replay went wrong, the verdict's status and message say that.
  struct JudgedReplay {
    Replay replay;
    Verdict verdict;
  };

  JudgedReplay replay_and_judge(bool fast_forward) const;
  void confirm(JudgedReplay& full, const JudgedReplay& fast);
  void refuse(JudgedReplay& first, const JudgedReplay& second, std::string message);
  void write_expectation(JudgedReplay& judged);
  Result conclude(const JudgedReplay& judged);

  const Row& row_;
  const StoredTrace& trace_;
  const RowFolder& folder_;
  RunObserver& observer_;
  bool replays_disagreed_ = false;
  bool found_mismatch_ = false;
  std::optional<GoldenChange> change_;
};

}  // namespace retrace
