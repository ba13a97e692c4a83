#include "base/lfs.hpp"

#include "base/files.hpp"
#include "base/text.hpp"

namespace retrace {

constexpr std::size_t kMaxLfsPointerSize = 1024;

std::optional<LfsPointer> parse_lfs_pointer(std::string_view bytes) {
  if (!bytes.starts_with("version https://git-lfs.github.com/spec/")) return std::nullopt;
  constexpr std::string_view kKey = "oid sha256:";
  for (const std::string& line : split(bytes.substr(0, kMaxLfsPointerSize), '\n')) {
    if (line.starts_with(kKey)) return LfsPointer{to_lower(trim(line.substr(kKey.size())))};
  }
  return LfsPointer{};
}

std::optional<LfsPointer> read_lfs_pointer(const fs::path& file) {
  char start[kMaxLfsPointerSize];
  return parse_lfs_pointer({start, read_some(open_for_reading(file), start, sizeof start, file)});
}

void fail_on_lfs_pointer(const fs::path& file) {
  fail_at({.file = file}, "is a Git LFS pointer, not the file itself; fetch it with 'git lfs pull'");
}

}  // namespace retrace
