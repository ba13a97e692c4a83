#pragma once

#include <string_view>

#include "base/files.hpp"
#include "manifest/row.hpp"

namespace retrace {

/// A row's output folder, rid of an earlier run's files and locked against other runs while the object lives.
class RowFolder {
 public:
  /// Waits for its turn. Throws an Error if the folder cannot be written.
  RowFolder(const fs::path& output, const Row& row);

  static fs::path path_for(const fs::path& output, const Row& row);

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

  /// Adds a line of our own to what the driver prints.
  void log(std::string_view line) const;

  /// Moves the files into attempt-<number>/, which leaves the folder ready for the next try.
  void keep_as_attempt(std::size_t number) const;

 private:
  fs::path path_;
  FileLock lock_;
};

}  // namespace retrace
