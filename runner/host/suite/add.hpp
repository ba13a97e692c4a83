#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "manifest/manifest_edit.hpp"
#include "store/store.hpp"
#include "suite/run.hpp"

namespace retrace {

struct AddOptions {
  fs::path manifest;
  std::string name;
  std::optional<CallNumber> call;
  std::optional<std::uint64_t> frame;  ///< From 0. With neither this nor `call`, the last frame.
  Strings backends;                    ///< Empty leaves them to the manifest's defaults.
  Strings labels;
  RunOptions run;
};

/// A case on its way into a manifest. Nothing is written into the project before commit(), so a case that is
/// refused or interrupted leaves nothing, and takes nothing away from another of its name.
class NewCase {
 public:
  /// Throws an Error if the manifest cannot be read or has a case of that name, before anything is recorded.
  explicit NewCase(AddOptions options);

  /// Gives the rows that the case will have.
  const std::vector<Row>& prepare(const TraceSource& source);
  /// Runs those rows, which makes their goldens.
  std::vector<Result> run(RunObserver& observer);
  /// Whether run() left every row with a golden that its writer's picture matches.
  bool has_its_goldens() const { return has_its_goldens_; }
  /// Writes the archive, the goldens and last the manifest. Throws an Error, with none of them left, if it cannot.
  void commit();

 private:
  void require_free_name(const Manifest& manifest) const;
  bool is_packed() const;
  void add_window_size(const StoredTrace& trace, std::optional<CallNumber> call);

  AddOptions options_;
  Manifest manifest_;
  std::vector<CaseField> fields_;
  std::vector<Row> rows_;
  StoredTrace trace_;
  TraceSource archive_;
  TemporaryFolder staging_;
  std::map<fs::path, fs::path> goldens_;  ///< Where each file in `staging_` belongs.
  bool has_its_goldens_ = false;
};

}  // namespace retrace
