#pragma once

#include "manifest/manifest.hpp"

namespace retrace {

/// Applies the keys of a case or of `defaults` to `one`, and refuses any that the manifest's dialect lacks.
void read_case_keys(const Node& node, const Manifest& manifest, Case& one);

/// Fills by_backend from backend_overrides, expected_failure and known_messages, once the other keys are settled.
void read_backend_keys(const Manifest& manifest, Case& one);

/// The keys, with their values as YAML, that say which picture a spec takes and with how many samples.
std::map<std::string, std::string> picture_keys(const ReplaySpec& spec);

/// Refuses a key of `version: 1` in a MobileGL manifest.
[[noreturn]] void fail_as_newer(const Node& entry);

}  // namespace retrace
