// A user of an entry holds a shared lock on it, and whoever removes it needs the exclusive lock. Locks end with their
// process, so nothing has to be cleaned up after a crash.
#include "cache/cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "cache/notes.hpp"
#include "cache/sizes.hpp"

namespace retrace {
namespace {

constexpr std::array kCacheSections = {"unpacked", "downloads", "plans", "notes", "received"};

struct CacheEntry {
  fs::path path;
  std::uint64_t bytes = 0;
  fs::file_time_type last_use;
};

/// Other processes add and remove files meanwhile, so what cannot be read counts as absent.
std::vector<fs::path> children_of(const fs::path& folder) {
  std::vector<fs::path> children;
  std::error_code error;
  for (fs::directory_iterator child(folder, error), end; !error && child != end; child.increment(error)) {
    children.push_back(child->path());
  }
  return children;
}

std::uint64_t bytes_below(const fs::path& path) {
  struct stat facts {};
  if (::lstat(path.c_str(), &facts) != 0) return 0;
  if (!S_ISDIR(facts.st_mode)) return facts.st_size;
  std::uint64_t bytes = 0;
  for (const fs::path& child : children_of(path)) bytes += bytes_below(child);
  return bytes;
}

std::vector<CacheEntry> entries_of(const std::string& section) {
  std::vector<CacheEntry> entries;
  for (const fs::path& path : children_of(cache_folder() / section)) {
    if (std::strspn(path.filename().c_str(), "0123456789abcdef") < 16) continue;
    std::error_code ignored;
    entries.push_back({path, bytes_below(path), fs::last_write_time(path, ignored)});
  }
  return entries;
}

fs::path entry_folder(const std::string& section, const std::string& key, const fs::path& name) {
  return cache_folder() / section / sha256(key + '\n' + name.string()).substr(0, 32);
}

/// False once the entry was removed, even if another has taken its name since.
bool is_still_at(const Descriptor& entry, const fs::path& path) {
  struct stat held {};
  struct stat named {};
  return ::fstat(entry.get(), &held) == 0 && ::stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

[[noreturn]] void fail_on_unwritable_cache(const std::string& reason) {
  fail_at({.file = cache_folder()}, "cannot write to the cache: {}; set RETRACE_CACHE_DIR to a folder that is writable",
          reason);
}

/// Makes the folder of an entry if need be, and marks it as in use and as used just now.
std::shared_ptr<Descriptor> lease_entry(const fs::path& folder) {
  while (true) {
    std::error_code error;
    fs::create_directories(folder.parent_path(), error);
    if (error) fail_on_unwritable_cache(error.message());
    if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) fail_on_unwritable_cache(std::strerror(errno));
    Descriptor entry(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!entry) {
      const bool is_no_folder = errno == ENOTDIR || errno == ELOOP;
      if (errno == ENOENT || (is_no_folder && ::unlink(folder.c_str()) == 0)) continue;
      fail_with_errno(folder, "open this entry of the cache");
    }
    if (::flock(entry.get(), LOCK_SH) != 0) {
      if (errno != EINTR) fail_with_errno(folder, "lock this entry of the cache");
    } else if (is_still_at(entry, folder)) {
      ::futimens(entry.get(), nullptr);
      return std::make_shared<Descriptor>(std::move(entry));
    }
  }
}

/// The file's hash, if it is still the one that was recorded when the file was made.
std::optional<std::string> intact_hash(const fs::path& file, const fs::path& record, Hasher::Kind kind) {
  try {
    std::string recorded = read_file(record, 64);
    if (recorded == content_hash(file, kind)) return recorded;
  } catch (const Error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

CachedFile find_or_make(const std::string& section, const std::string& key, const fs::path& name, const FileMaker& make,
                        bool remake, Hasher::Kind kind) {
  const std::uint64_t limit = cache_limit();
  const fs::path folder = entry_folder(section, key, name);
  const fs::path file = folder / "file" / name;
  const fs::path record = folder / "sha256";
  const auto lease = lease_entry(folder);
  const auto usable_hash = [&] { return remake ? std::nullopt : intact_hash(file, record, kind); };
  if (const auto hash = usable_hash()) return {file, *hash, lease};

  if (::access(folder.c_str(), W_OK) != 0) fail_on_unwritable_cache(std::strerror(errno));
  const FileLock turn(folder / "lock");
  if (const auto hash = usable_hash()) return {file, *hash, lease};
  const std::string hash = make(file);
  write_file(record, hash);
  trim_cache(limit);
  return {file, hash, lease};
}

void make_room(std::uint64_t size) {
  constexpr std::uint64_t kRoomForTheDriver = 64 * kMiB;
  const auto free_bytes = [] { return fs::space(cache_folder()).available; };
  std::uint64_t used = 0;
  for (const CacheSection& section : cache_contents()) used += section.bytes;
  const std::uint64_t room = used + free_bytes();
  const std::uint64_t limit = std::min(cache_limit(), room - std::min(room, kRoomForTheDriver));
  if (size <= room) trim_cache(limit - std::min(limit, size));
  if (size <= free_bytes()) return;
  fail_at({.file = cache_folder()},
          "the disk is full: no space is left for {}, since only {} are free; make room, or set RETRACE_CACHE_DIR for "
          "the worker",
          size_text(size), size_text(free_bytes()));
}

}  // namespace

fs::path cache_folder() {
  if (const auto folder = environment_variable("RETRACE_CACHE_DIR")) return fs::absolute(*folder);
  const fs::path xdg = environment_variable("XDG_CACHE_HOME").value_or("");
  if (xdg.is_absolute()) return xdg / "retrace";
  if (const auto home = environment_variable("HOME")) return fs::absolute(*home) / ".cache" / "retrace";
  fail("there is no folder for the cache: set RETRACE_CACHE_DIR or HOME");
}

std::uint64_t cache_limit() { return size_from_environment("RETRACE_CACHE_LIMIT", 20 * kGiB); }

CachedFile cached_file(const std::string& section, const std::string& key, const fs::path& name, const FileMaker& make,
                       bool remake) {
  return find_or_make(section, key, name, make, remake, Hasher::Kind::sha256);
}

CachedFile received_file(const std::string& hash, const fs::path& name, std::uint64_t size,
                         const std::function<void(const fs::path&)>& receive) {
  const auto make = [&](const fs::path& file) {
    make_room(size);
    receive(file);
    return hash;
  };
  return find_or_make("received", hash, name, make, false, Hasher::Kind::xxh3);
}

void adopt_file(const std::string& section, const std::string& key, const fs::path& name, const CachedFile& file) {
  const fs::path folder = entry_folder(section, key, name);
  const auto lease = lease_entry(folder);
  const FileLock turn(folder / "lock");
  make_folder(folder / "file");
  fs::rename(file.path, folder / "file" / name);
  write_file(folder / "sha256", file.sha256);
}

fs::path plan_folder() {
  fs::path folder = cache_folder() / "plans";
  const fs::path stamp = cache_folder() / "plans.trimmed";
  std::error_code absent;  // What is absent has the earliest time.
  if (fs::is_directory(folder, absent) && fs::last_write_time(folder, absent) >= fs::last_write_time(stamp, absent)) {
    const Descriptor file(::open(stamp.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (file && ::futimens(file.get(), nullptr) == 0) trim_cache();
  }
  return folder;
}

std::vector<CacheSection> cache_contents() {
  std::vector<CacheSection> sections;
  for (const char* name : kCacheSections) {
    CacheSection& section = sections.emplace_back(CacheSection{name});
    for (const CacheEntry& entry : entries_of(name)) {
      ++section.entries;
      section.bytes += entry.bytes;
    }
  }
  return sections;
}

CacheTrim trim_cache(std::uint64_t limit) {
  std::vector<CacheEntry> entries;
  for (const char* section : kCacheSections) std::ranges::move(entries_of(section), std::back_inserter(entries));
  std::ranges::sort(entries, {}, &CacheEntry::last_use);
  std::uint64_t total = 0;
  for (const CacheEntry& entry : entries) total += entry.bytes;

  CacheTrim trimmed;
  for (const CacheEntry& entry : entries) {
    if (limit > 0 && total - trimmed.freed_bytes <= limit) break;
    const Descriptor lock(::open(entry.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!lock) continue;
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 || !is_still_at(lock, entry.path)) {
      ++trimmed.in_use;
      continue;
    }
    std::error_code error;
    fs::remove_all(entry.path, error);
    if (error) {
      trimmed.fault = fmt::format("{}: cannot remove it: {}", entry.path, error.message());
      continue;
    }
    ++trimmed.removed;
    trimmed.freed_bytes += entry.bytes;
  }
  return trimmed;
}

}  // namespace retrace
