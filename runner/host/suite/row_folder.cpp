#include "suite/row_folder.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "suite/result.hpp"

namespace retrace {
namespace {

/// result.json is first: once it is gone, nothing that is left can be taken for a result.
constexpr std::array kRowFiles = {kResultFile, kLogFile, kActualFile, kGoldenFile, kDiffFile, kSecondFile};

/// Makes the folder, unless clearing it would take one of the row's goldens.
fs::path prepared_folder(const fs::path& output, const Row& row) {
  fs::path folder = RowFolder::path_for(output, row);
  for (const fs::path& golden : {row.expected.golden, row.expected.alternate_golden}) {
    std::error_code absent;
    if (std::ranges::count(kRowFiles, golden.filename()) > 0 && fs::equivalent(golden.parent_path(), folder, absent)) {
      fail_at({.file = golden}, "this golden would be overwritten by the row's output; choose another --output");
    }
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
    if (name.starts_with(kAttemptPrefix) || matches_glob(name, ".retrace-*.part")) remove_stale(entry);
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
  write_file(path_ / kLogFile, "");
}

}  // namespace retrace
