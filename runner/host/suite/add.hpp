#pragma once

#include <optional>
#include <string>
#include <vector>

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

/// A case on its way into a manifest. The manifest is written last, so it never names a file that is not there.
class NewCase {
 public:
  /// Throws an Error if the manifest cannot be read or has a case of that name, before anything is recorded.
  explicit NewCase(AddOptions options);
  NewCase(const NewCase&) = delete;
  NewCase& operator=(const NewCase&) = delete;
  /// Without commit(), the archive and the goldens that were made are removed again.
  ~NewCase();

  /// Packs the trace, and gives the rows that the case will have.
  const std::vector<Row>& prepare(const TraceSource& source);
  /// Runs those rows, which writes their goldens.
  std::vector<Result> run(RunObserver& observer);
  /// Whether run() left every row with a golden that its writer's picture matches.
  bool has_its_goldens() const { return has_its_goldens_; }
  void commit();

 private:
  void pack(const StoredTrace& trace, const std::string& archive, const std::string& member);
  void add_window_size(const StoredTrace& trace, std::optional<CallNumber> call);

  AddOptions options_;
  Manifest manifest_;
  std::vector<CaseField> fields_;
  std::vector<Row> rows_;
  std::vector<fs::path> made_files_;
  bool has_its_goldens_ = false;
};

}  // namespace retrace
