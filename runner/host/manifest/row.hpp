#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/gate.hpp"
#include "manifest/driver.hpp"
#include "manifest/requirements.hpp"
#include "protocol/replay_spec.hpp"

namespace retrace {

/// Where a trace comes from.
struct TraceSource {
  fs::path file;                ///< An archive or a bare trace; absolute.
  std::string member;           ///< The trace inside the archive; empty for a bare trace.
  std::string download_url;     ///< Where `file` comes from if it is missing or a Git LFS pointer.
  std::string sha256;           ///< Of `file`, if the manifest gives one.
  bool shares_archive = false;  ///< Other cases use other members of the archive.
  std::string unsupported;      ///< Why it cannot be replayed, where its list shows that. It is then not fetched.
};

/// A golden that belongs to another backend of the same case.
struct ForeignGolden {
  std::string backend;
  fs::path file;
};

/// What a row's picture is held against: goldens, or piglit's checksum.
struct Expectation {
  fs::path golden;  ///< Absolute, like the next two.
  fs::path alternate_golden;
  std::vector<ForeignGolden> foreign_goldens;
  bool is_override = false;  ///< `golden` is this backend's own.
  std::string owner;         ///< The backend that writes `golden` in an update.
  Gate gate;
  std::optional<std::string> checksum;  ///< Set for a row of a traces.yml, which has no golden.
  std::string checksum_device;          ///< Whose it is. An empty checksum means that the file has none yet.
  std::function<void(const std::string&)> store_checksum;  ///< Writes a new one into the file.
  std::string expected_failure;                            ///< The reason; empty where the row should pass.
};

/// One test: a case on one backend in one lane, with every default and override applied.
struct Row {
  fs::path manifest;
  std::string case_name;       ///< As the manifest has it.
  std::size_t case_index = 0;  ///< Among the manifest's cases.
  std::string test_name;       ///< retrace.<case>.<backend>[.<lane>], unique in its manifest.
  fs::path folder;             ///< <case>/<backend>[.<lane>], below the output folder.
  Strings labels;              ///< All of its CTest labels but the shard's.
  double cost = 0;             ///< Seconds, from the duration hints or estimated.

  TraceSource trace;
  ReplaySpec spec;
  bool fast_forward = false;
  bool is_loopable = true;  ///< False where its list says that its frame must not be run again in one process.
  double timeout_seconds = 900;

  Driver driver;
  Requirements needs;  ///< On a driver that lacks them, the row is skipped.
  Expectation expected;
  /// For a case with `targets`, what each picture is held against. `spec.target_call` and `expected` are the last's.
  std::map<CallNumber, Expectation> targets;
  /// What the manifest says of the driver, such as "env.NAME", in words that are the same in any checkout.
  std::map<std::string, std::string> settings;
};

/// A row of one picture for each of the row's targets, in the order of their calls. Without targets, the row itself.
std::vector<Row> split_by_target(const Row& row);

/// One job of a CI matrix that `retrace cases` printed.
struct MatrixRow {
  Strings cases;
  std::string backend;
  std::string lane;  ///< Its transport; empty where the matrix has none.
};

struct LoadOptions {
  DriverChoice driver;
  std::string device_name;  ///< Whose checksums a traces.yml is read for.
  fs::path db_path;         ///< Where the traces of a traces.yml lie; empty looks in the usual places.
  fs::path duration_hints;  ///< Empty looks for trace_duration_hints.json beside the manifest.
  bool judges = true;       ///< False for those who use no golden and no checksum, so that a file may lack them.
  /// Gives these rows alone, also in a lane that a case does not ask for, as the transport matrices have it.
  std::optional<MatrixRow> matrix_row;
};

struct Shard {
  int index = 1;  ///< From 1.
  int count = 1;
};

/// An empty list admits all. Shards are cut from all the rows, so that they agree with CTest's labels.
struct Selection {
  Strings cases;  ///< Globs.
  Strings backends;
  Strings lanes;
  Strings labels;  ///< A row must have each of them.
  std::optional<Shard> shard;
};

/// Throws an Error that names the filter if nothing is left.
std::vector<Row> select_rows(const std::vector<Row>& rows, const Selection& selection);

/// Each row's shard, from 1, packed longest first. More shards than rows is an Error.
std::vector<int> assign_shards(const std::vector<Row>& rows, int count);

}  // namespace retrace
