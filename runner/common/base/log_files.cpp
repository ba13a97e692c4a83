#include "base/log_files.hpp"

#include <fstream>
#include <set>
#include <utility>

namespace retrace {

void LogFiles::collect() {
  if (folder_.empty()) return;
  std::set<fs::path> grown;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (entry.is_regular_file(ignored) && entry.file_size(ignored) > collected_bytes_[entry]) grown.insert(entry);
  }
  for (const fs::path& path : grown) {
    std::uintmax_t& collected = collected_bytes_[path];
    std::ifstream file(path, std::ios::binary);
    file.seekg(static_cast<std::streamoff>(collected));
    take_("\n" + heading(path.filename()) + "\n");
    for (std::string buffer(std::size_t{1} << 16, '\0'); file; collected += file.gcount()) {
      file.read(buffer.data(), std::ssize(buffer));
      take_(std::string_view(buffer).substr(0, file.gcount()));
    }
  }
}

void LogFiles::finish() {
  collect();
  std::error_code ignored;
  for (const auto& [path, size] : std::exchange(collected_bytes_, {})) fs::remove(path, ignored);
}

}  // namespace retrace
