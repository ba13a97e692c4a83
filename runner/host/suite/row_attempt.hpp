#pragma once

#include <string>
#include <vector>

#include "driver/replay.hpp"
#include "store/store.hpp"
#include "suite/row_folder.hpp"
#include "suite/run.hpp"
#include "suite/verdict.hpp"

namespace retrace {

/// One attempt at a row: one or two replays, the verdict, and the pictures in the row's folder.
/// It throws WorkerLost if the row's remote drops out.
class RowAttempt {
 public:
  /// All four must outlive the object.
  RowAttempt(const Row& row, const StoredTrace& trace, const RowFolder& folder, RunObserver& observer);

  /// Holds the pictures against their goldens.
  Result check(bool fast_forward);
  /// The same in full, but writes those of the row's own goldens that `mode` asks for.
  Result update(UpdateMode mode, const GoldenWriters& writers);

  /// Whether two replays that should have agreed did not, which may be chance.
  bool replays_disagreed() const { return replays_disagreed_; }

  /// Whether the replay ended well, and a picture is not the expected one.
  bool found_mismatch() const { return found_mismatch_; }

 private:
  /// A replay and what it was worth.
  struct JudgedReplay {
    Replay replay;
    std::vector<Verdict> verdicts;  ///< One for each of `parts_`.
    Status status = Status::error;  ///< These two are of the replay where it went wrong, and else of the pictures.
    std::string message;
    std::size_t shown = 0;  ///< The part that came off worst.
  };

  /// The replay takes the row's progress from one share to another.
  JudgedReplay replay_and_judge(bool fast_forward, double from = 0, double to = 1) const;
  /// Sets the verdicts, and what they come to.
  void judge_pictures(JudgedReplay& judged) const;
  /// How the first of these parts that differs does so; empty if none. That one becomes the one that `first` shows.
  std::string first_difference(JudgedReplay& first, const JudgedReplay& second, const std::vector<std::size_t>& parts);
  void confirm(JudgedReplay& full, const JudgedReplay& fast);
  void refuse(JudgedReplay& first, const JudgedReplay& second, std::string message);
  void write_expectations(JudgedReplay& judged, const std::vector<std::size_t>& parts);
  TargetResult keep_pictures(const JudgedReplay& judged, std::size_t part) const;
  Result conclude(const JudgedReplay& judged);
  /// "call 7: " where the row has targets to tell apart.
  std::string label_of(std::size_t part) const;
  fs::path folder_of(std::size_t part) const;

  const Row& row_;
  std::vector<Row> parts_;  ///< One for each picture.
  const StoredTrace& trace_;
  const RowFolder& folder_;
  RunObserver& observer_;
  bool replays_disagreed_ = false;
  bool found_mismatch_ = false;
  std::vector<std::optional<GoldenChange>> changes_;  ///< One for each of `parts_`.
};

}  // namespace retrace
