#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/files.hpp"
#include "driver/frame_calls.hpp"
#include "manifest/manifest_edit.hpp"
#include "store/store.hpp"
#include "suite/run.hpp"

namespace retrace {

struct AddOptions {
  fs::path manifest;
  std::string name;
  TargetChoice targets;  ///< With none, the last frame.
  Strings backends;      ///< Empty leaves them to the manifest's defaults.
  Strings labels;
  std::string download_url;
  bool keep_whole = false;
  bool keep_history = false;  ///< As for TrimJob.
  RunOptions run;
};

/// Hears what `add` is doing, apart from the rows.
struct AddObserver {
  std::function<void(const std::string& step, double share_done)> on_step;
  std::function<void(const std::string& sentence)> on_remark;
};

/// A case on its way into a manifest. Nothing is written into the project before commit(), so a case that is
/// refused or interrupted leaves nothing, and takes nothing away from another of its name.
class NewCase {
 public:
  /// Throws an Error if the manifest cannot be read or cannot take such a case, before anything is recorded.
  NewCase(AddOptions options, AddObserver observer);

  /// Trims the trace, and gives the rows that the case will have. `command` is the program that it is a recording of,
  /// if that is known.
  const std::vector<Row>& prepare(const TraceSource& source, const TargetChoice& targets, const Strings& command);
  /// Runs those rows, which makes their goldens.
  std::vector<Result> run(RunObserver& observer);
  /// After run(): the index of a row that should have made a golden and did not. Only without one may commit() follow.
  std::optional<std::size_t> failed_writer() const { return failed_writer_; }
  /// Writes the archive, the goldens and last the manifest. Throws an Error, with none of them left, if it cannot.
  void commit();

  bool is_trimmed() const { return is_trimmed_; }
  const fs::path& archive() const { return archive_.file; }

 private:
  void require_free_name(const Manifest& manifest) const;
  CaseFields fields() const;
  std::vector<Row> rows_in_manifest() const;
  void find_window_size();
  void trim_if_it_helps();
  void find_needs();
  void choose_archive(const TraceSource& source);
  bool holds_the_trace(const TraceSource& archive) const;
  /// Throws an Error if the archive is there with another trace.
  bool is_packed() const;

  AddOptions options_;
  AddObserver observer_;
  Manifest manifest_;
  TemporaryFolder staging_;
  StoredTrace trace_;  ///< The one that goes into the archive.
  bool is_trimmed_ = false;
  TraceSource archive_;
  // These become the case's keys. No call stands for the last frame of a format whose own replayer must find it.
  std::vector<CallNumber> calls_;
  std::optional<std::pair<int, int>> window_size_;
  Requirements needs_;
  std::string origin_;

  std::vector<Row> rows_;
  std::map<fs::path, fs::path> goldens_;  ///< Where each file in `staging_` belongs.
  std::optional<std::size_t> failed_writer_;
};

}  // namespace retrace
