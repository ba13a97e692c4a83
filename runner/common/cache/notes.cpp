#include "cache/notes.hpp"

#include <sys/stat.h>

#include <ctime>
#include <optional>

#include "base/file_stamp.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "cache/cache.hpp"
#include "cache/sizes.hpp"

namespace retrace {
namespace {

/// A smaller file is hashed in a few milliseconds.
constexpr off_t kSmallestRememberedFile = 4 * kMiB;
/// Timestamps move in steps of up to 2 seconds, so a younger file could change again and keep its stamp.
constexpr std::time_t kSettlingSeconds = 3;

fs::path note_path(const std::string& key) { return cache_folder() / "notes" / sha256(key).substr(0, 32); }

/// A note starts with a hash of its key and its text, by which damage shows.
std::optional<std::string> read_note(const std::string& key) {
  constexpr std::size_t kSealSize = 64;
  try {
    const std::string note = read_file(note_path(key), kMiB);
    std::string text = note.substr(std::min(note.size(), kSealSize));
    return note.starts_with(sha256(key + text)) ? std::optional(std::move(text)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

struct stat facts_of(const fs::path& file) {
  struct stat facts {};
  if (::stat(file.c_str(), &facts) != 0) fail_with_errno(file, "open it");
  return facts;
}

}  // namespace

std::string remembered(const std::string& key, const std::function<std::string()>& work_out) {
  if (auto text = read_note(key)) return *text;
  std::string text = work_out();
  try {
    write_file(note_path(key), sha256(key + text) + text);
  } catch (const Error&) {
    return text;  // It is worked out again next time.
  }
  return text;
}

std::string content_hash(const fs::path& file, Hasher::Kind kind) {
  const struct stat facts = facts_of(file);
  const bool has_settled = std::time(nullptr) - facts.st_ctim.tv_sec > kSettlingSeconds;
  if (facts.st_size < kSmallestRememberedFile || !has_settled) return file_hash(file, kind);
  return remembered(fmt::format("hash {} of {} {}", static_cast<int>(kind), file, file_stamp(file)),
                    [&] { return file_hash(file, kind); });
}

}  // namespace retrace
