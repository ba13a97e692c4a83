#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/hash.hpp"

namespace retrace {

/// RETRACE_CACHE_DIR, or retrace in the XDG cache folder.
///
/// It has the sections unpacked, downloads, plans, notes and, for a remote worker, received. An entry is a file or a
/// folder in a section whose name starts with at least 16 hexadecimal digits. Nothing else there is counted or removed.
fs::path cache_folder();

/// RETRACE_CACHE_LIMIT, or 20 GiB.
std::uint64_t cache_limit();

/// A file in the cache. No process removes it while any copy of `lease` lives.
struct CachedFile {
  fs::path path;
  std::string sha256;  ///< Of a received file, its XXH3.
  std::shared_ptr<void> lease;
};

/// Writes a file atomically at the given path, and returns its SHA-256.
using FileMaker = std::function<std::string(const fs::path&)>;

/// The file `name` that `key` stands for. It is made if it is missing or damaged, or if `remake` is set; of several
/// callers at once, one makes it and the others wait.
CachedFile cached_file(const std::string& section, const std::string& key, const fs::path& name, const FileMaker& make,
                       bool remake = false);

/// The file of this XXH3 hash in the section received, which `receive` writes atomically if it is missing or damaged.
/// Before that, older entries make room for `size` bytes, below the limit and on the disk.
CachedFile received_file(const std::string& hash, const fs::path& name, std::uint64_t size,
                         const std::function<void(const fs::path&)>& receive);

/// Moves a file that lies below the cache folder to where cached_file() finds it. The cache is not trimmed.
void adopt_file(const std::string& section, const std::string& key, const fs::path& name, const CachedFile& file);

/// The section for fast-forward plans. The worker writes those itself, so this trims the cache if any were added.
fs::path plan_folder();

struct CacheSection {
  std::string name;
  int entries = 0;
  std::uint64_t bytes = 0;
};

std::vector<CacheSection> cache_contents();

struct CacheTrim {
  std::uint64_t freed_bytes = 0;
  int removed = 0;
  int in_use = 0;     ///< Entries that were due to go, and stay.
  std::string fault;  ///< Why an entry could not be removed, if one could not.
};

/// Removes the least recently used entries until at most `limit` bytes are left; with a limit of 0, all of them.
CacheTrim trim_cache(std::uint64_t limit = cache_limit());

}  // namespace retrace
