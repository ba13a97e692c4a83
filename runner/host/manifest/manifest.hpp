#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "manifest/document.hpp"
#include "manifest/driver_table.hpp"
#include "manifest/row.hpp"

namespace retrace {

constexpr std::size_t kMaxCases = 100'000;
constexpr std::size_t kMaxRows = 250'000;
constexpr std::size_t kMaxTargets = 100;  ///< Of one case, whose pictures are all in memory at once.

/// A manifest without `version` keeps the keys and the defaults of MobileGL's.
enum class Dialect { unversioned, version_1 };

/// What one picture is held against. Paths are relative to the golden root.
struct Goldens {
  std::string golden;
  std::string alternate_golden;
  bool is_override = false;
};

/// The part of a case that `backend_overrides` can restate.
struct BackendSettings {
  Goldens goldens;  ///< Of a case without `targets`.
  std::map<CallNumber, Goldens> targets;
  bool fast_forward = false;
  Gate gate;
  DriverPart driver;
  /// Reasons, by lane. The one for "" holds in every lane.
  std::map<std::string, std::string> expected_failures;

  /// `call` counts only in a case with `targets`, and must then be one of them.
  const Goldens& goldens_at(std::optional<CallNumber> call) const {
    return targets.empty() ? goldens : targets.at(call.value());
  }
};

/// A case with the defaults applied.
struct Case {
  const Node* node = nullptr;  ///< As it is written. The Manifest owns it.
  std::string name;
  std::string trace_archive;  ///< Relative to the fixture root, as trace_file is where there is no archive.
  std::string trace_file;
  std::string download_url;
  std::string sha256;
  ReplaySpec spec;
  Requirements needs;
  double timeout_seconds = 900;
  bool avoid_angle_lod_bias = false;
  bool ci = true;
  bool verify = false;
  bool split = false;
  Strings backends;
  Strings extra_lanes;
  Strings labels;
  BackendSettings shared;
  std::map<std::string, BackendSettings> by_backend;  ///< Only for the backends that differ from `shared`.

  const BackendSettings& on(const std::string& backend) const;
  Strings lanes() const;
  /// The archive, or else the bare trace.
  const std::string& fixture() const { return trace_archive.empty() ? trace_file : trace_archive; }
};

/// A manifest in one of retrace's two dialects, checked. It may have no case. No fixture is opened.
struct Manifest {
  Document document;
  fs::path file;  ///< Absolute, like the roots.
  Dialect dialect = Dialect::version_1;
  fs::path fixture_root;
  fs::path golden_root;
  DriverTable drivers;
  std::vector<Case> cases;

  static Manifest read(const fs::path& path);
  static Manifest from(Document document, bool needs_goldens = true);

  const Case* find_case(std::string_view name) const;
  /// A key of a case as it is written, in the case or else in `defaults`; or null.
  const Node* written(const Case& one, std::string_view key) const;
  /// Every archive, bare trace and golden that a case names: absolute, sorted, each once.
  std::vector<fs::path> named_files() const;
};

/// Where `path` leads from `root`. ".." is resolved as the file system does it, through symbolic links.
fs::path resolve_path(const fs::path& root, const fs::path& path);

/// The manifest's rows, which may be none.
std::vector<Row> rows_of(const Manifest& manifest, const LoadOptions& options);

}  // namespace retrace
