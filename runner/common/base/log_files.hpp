#pragma once

#include <functional>
#include <map>
#include <string_view>

#include "base/error.hpp"

namespace retrace {

/// Follows the files that a driver writes into a folder.
class LogFiles {
 public:
  /// An empty path follows nothing. `take` gets what is new, after a line with the file's name.
  LogFiles(fs::path folder, std::function<void(std::string_view)> take)
      : folder_(std::move(folder)), take_(std::move(take)) {}

  void collect();
  /// After the writer's end: collects the rest and removes the files, since the next process starts them anew.
  void finish();
  /// The line that stands before the text of a file.
  static std::string heading(const std::string& name) { return "== " + name; }

 private:
  fs::path folder_;
  std::function<void(std::string_view)> take_;
  std::map<fs::path, std::uintmax_t> collected_bytes_;
};

}  // namespace retrace
