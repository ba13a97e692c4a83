#include "store/trace_file.hpp"

#include <algorithm>

#include "base/lfs.hpp"
#include "base/text.hpp"

namespace retrace {

bool is_archive_name(const fs::path& file) {
  const Strings endings = {".tgz", ".tar.gz", ".txz", ".tar.xz", ".tzst", ".tar.zst", ".tar.bz2", ".tar", ".zip"};
  return std::ranges::any_of(
      endings, [name = to_lower(file.native())](const std::string& ending) { return name.ends_with(ending); });
}

void require_real_file(const fs::path& file) {
  std::error_code error;
  if (!fs::exists(file, error) && !error) fail_at({.file = file}, "is missing: there is no such file");
  if (read_lfs_pointer(file)) fail_on_lfs_pointer(file);
  if (fs::is_empty(file, error)) fail_at({.file = file}, "is empty");
}

StoredTrace bare_trace(const fs::path& file) {
  require_real_file(file);
  return {.path = fs::absolute(file)};
}

}  // namespace retrace
