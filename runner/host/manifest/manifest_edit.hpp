#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "manifest/manifest.hpp"

namespace retrace {

struct CaseField;
using CaseFields = std::vector<CaseField>;

/// One key of a new case, or of a map inside it.
struct CaseField {
  std::string key;
  std::variant<std::string, std::int64_t, double, bool, Strings, CaseFields, std::vector<CaseFields>> value;
};

/// The manifest at `path`. Where there is none, or an empty file, it is a `version: 1` manifest without cases, in JSON
/// for a ".json" name. Nothing is written.
Manifest read_or_start_manifest(const fs::path& path);

/// These two give the manifest as it is after an edit of its text that leaves every other byte alone, and write
/// nothing. They throw an Error if the new text would not load, or would differ in more than was asked for.
Manifest with_case_appended(const Manifest& manifest, const CaseFields& fields);
/// `golden` is relative to the golden root. `call` says which it replaces in a case with `targets`.
Manifest with_override_golden(const Manifest& manifest, const std::string& case_name, const std::string& backend,
                              const std::string& golden, std::optional<CallNumber> call = {});

/// Replaces the file with what `edit` makes of read_or_start_manifest(path), atomically and in its own encoding.
/// Editors take turns through a FileLock on the manifest's folder, which the caller must not hold.
void edit_manifest(const fs::path& path, const std::function<Manifest(const Manifest&)>& edit);

}  // namespace retrace
