#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace retrace {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Refuses a folder.
Descriptor open_for_reading(const fs::path& path);

/// Fills `buffer` unless the file ends first, and returns the count. `path` is for messages.
std::size_t read_some(const Descriptor& file, char* buffer, std::size_t size, const fs::path& path);

/// Refuses a file of more than `limit` bytes.
std::string read_file(const fs::path& path, std::size_t limit = std::size_t{1} << 31);

/// Makes a folder and its parents.
void make_folder(const fs::path& folder);

/// A file that appears whole or not at all. Until commit(), what was at `path` is untouched, and a killed process
/// leaves nothing behind. A file that is replaced keeps its permissions, and a symbolic link is written through.
class AtomicFile {
 public:
  /// `durable` also survives a power cut, at the price of a sync: for goldens and manifests, not for caches.
  explicit AtomicFile(const fs::path& path, bool durable = false);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  fs::path path_;
  fs::path temporary_;
  Descriptor file_;
  bool durable_;
  bool named_ = false;
};

/// Writes through an AtomicFile, making the folder if need be.
void write_file(const fs::path& path, std::string_view bytes, bool durable = false);

/// Holds an exclusive lock on a file (made if need be) or a folder, against other threads and processes.
class FileLock {
 public:
  /// Waits for its turn.
  explicit FileLock(const fs::path& path);

 private:
  Descriptor file_;
};

/// A private folder that goes away with the object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  fs::path path_;
};

/// The folder of the running program.
fs::path program_folder();

}  // namespace retrace
