#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "compat/mobilegl/matrix.hpp"

namespace retrace {

/// The options of MobileGL's trace_cases.py.
struct ListingOptions {
  std::string format = "names";
  bool ci_only = false;
  std::string case_name;
  std::optional<std::string> fixture_root;
  Strings transports = {kInproc, kSpawn};
  Strings keep_inproc;
  std::int64_t shards = 4;
  std::int64_t shard_seconds = 720;
  std::optional<fs::path> duration_hints;  ///< Nothing looks beside the manifest.
};

Strings listing_formats();

/// Refuses values that retrace could run, but on whose JSON types the tools that get a MobileGL listing insist.
void check_json_types(const Manifest& manifest);

/// What trace_cases.py prints for the manifest. Throws an Error where it refuses.
std::string case_listing(const Manifest& manifest, const ListingOptions& options);

CaseList listed_cases(const Manifest& manifest, bool ci_only);
DurationHints listing_hints(const Manifest& manifest, const ListingOptions& options, bool android);

/// Each checks the invariants of some matrices on the manifest's CI cases, and says what it saw or throws an Error.
std::string self_test_transport_matrices(const Manifest& manifest);
std::string self_test_split_matrix(const Manifest& manifest);
std::string self_test_shard_matrices(const Manifest& manifest, const ListingOptions& options);

}  // namespace retrace
