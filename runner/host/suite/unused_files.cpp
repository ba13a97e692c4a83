#include "suite/unused_files.hpp"

#include <set>

#include "manifest/manifest.hpp"
#include "manifest/trace_formats.hpp"
#include "store/unpack.hpp"
#include "suite/result.hpp"

namespace retrace {
namespace {

bool has_extension(const fs::path& file, const Strings& extensions) {
  return contains(extensions, to_lower(file.extension().native()));
}

bool could_be_fixture(const fs::path& file) {
  return is_archive_name(file) || is_trace_name(file) || has_extension(file, {".png"});
}

bool is_hidden_or_generated(const fs::directory_entry& entry) {
  std::error_code ignored;
  return entry.path().filename().string().starts_with('.') || fs::exists(entry.path() / kResultFile, ignored) ||
         fs::exists(entry.path() / "CMakeCache.txt", ignored);
}

void collect_files(const fs::path& folder, bool recursive, std::set<fs::path>& files) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (is_hidden_or_generated(entry)) continue;
    if (entry.is_regular_file(unreadable)) {
      files.insert(entry.path());
    } else if (recursive && !entry.is_symlink(unreadable)) {
      collect_files(entry, true, files);
    }
  }
}

/// None for a file that is no manifest.
std::vector<fs::path> files_named_by(const fs::path& candidate) {
  if (!has_extension(candidate, {".yaml", ".yml", ".json"})) return {};
  try {
    return Manifest::read(candidate).named_files();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

std::vector<fs::path> unused_files(const fs::path& manifest_file) {
  const Manifest manifest = Manifest::read(manifest_file);
  std::set<fs::path> files;
  collect_files(manifest.fixture_root, true, files);
  collect_files(manifest.golden_root, true, files);

  std::set<fs::path> neighbours = files;
  collect_files(manifest.file.parent_path(), false, neighbours);
  std::set<fs::path> used;
  for (const fs::path& file : manifest.named_files()) used.insert(fs::weakly_canonical(file));
  for (const fs::path& neighbour : neighbours) {
    for (const fs::path& file : files_named_by(neighbour)) used.insert(fs::weakly_canonical(file));
  }

  std::vector<fs::path> unused;
  for (const fs::path& file : files) {
    if (could_be_fixture(file) && !used.contains(fs::weakly_canonical(file))) unused.push_back(file);
  }
  return unused;
}

}  // namespace retrace
