#pragma once

#include <optional>
#include <string>

#include "compat/mobilegl/matrix.hpp"

namespace retrace {

// A case as MobileGL's tools want it. Values appear as the manifest spells them, and numbers as Python prints them.

/// The JSON object that the APK formats hold for a case.
std::string apk_case_json(const Manifest& manifest, const Case& one);

/// The files that a CI job must fetch for a case.
Strings fixture_files(const Manifest& manifest, const Case& one, const std::optional<std::string>& fixture_root);

/// Calls of MobileGL's add_trace_replay_* functions.
std::string cmake_catalog(const Manifest& manifest, const CaseList& cases,
                          const std::optional<std::string>& fixture_root);

}  // namespace retrace
