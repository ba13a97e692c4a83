#include "suite/row_folder.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

#include "suite/result.hpp"

namespace retrace {
namespace {

/// result.json is first: once it is gone, nothing that is left can be taken for a result.
constexpr std::array kRowFiles = {kResultFile, kLogFile, kActualFile, kGoldenFile, kDiffFile, kSecondFile};

bool is_target_folder(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with(kTargetPrefix) && parse_integer(name.substr(kTargetPrefix.size()));
}

void refuse_if_output(const fs::path& golden, const fs::path& folder) {
  std::error_code absent;
  const fs::path parent = golden.parent_path();
  const bool is_row_file = std::ranges::count(kRowFiles, golden.filename()) > 0;
  if (is_target_folder(parent) ? fs::equivalent(parent.parent_path(), folder, absent)
                               : is_row_file && fs::equivalent(parent, folder, absent)) {
    fail_at({.file = golden}, "this golden would be overwritten by the row's output; choose another --output");
  }
}

/// Makes the folder, unless clearing it would take one of the row's goldens.
fs::path prepared_folder(const fs::path& output, const Row& row) {
  fs::path folder = RowFolder::path_for(output, row);
  for (const Row& part : split_by_target(row)) {
    refuse_if_output(part.expected.golden, folder);
    refuse_if_output(part.expected.alternate_golden, folder);
  }
  make_folder(folder);
  return folder;
}

void remove_stale(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error) fail_at({.file = path}, "cannot remove this file of an earlier run: {}", error.message());
}

}  // namespace

RowFolder::RowFolder(const fs::path& output, const Row& row) : path_(prepared_folder(output, row)), lock_(path_) {
  // Only what retrace writes is removed, since a mistaken --output may point at anything.
  for (const char* name : kRowFiles) remove_stale(path_ / name);
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kAttemptPrefix) || is_target_folder(entry) || matches_glob(name, ".retrace-*.part"))
      remove_stale(entry);
  }
  write_file(path_ / kLogFile, "");
}

fs::path RowFolder::path_for(const fs::path& output, const Row& row) {
  return fs::absolute(output / row.folder).lexically_normal();
}

void RowFolder::log(std::string_view line) const {
  std::ofstream(path_ / kLogFile, std::ios::app) << "retrace: " << line << '\n';
}

void RowFolder::keep_as_attempt(std::size_t number) const {
  const fs::path attempt = path_ / fmt::format("{}{}", kAttemptPrefix, number);
  make_folder(attempt);
  for (const char* name : kRowFiles) {
    if (fs::exists(path_ / name)) fs::rename(path_ / name, attempt / name);
  }
  for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(path_), {})) {
    if (is_target_folder(entry)) fs::rename(entry, attempt / entry.filename());
  }
  write_file(path_ / kLogFile, "");
}

}  // namespace retrace
