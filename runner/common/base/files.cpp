#include "base/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <random>

namespace retrace {
namespace {

Descriptor open_lock(const fs::path& path) {
  std::error_code ignored;
  const bool folder = fs::is_directory(path, ignored);
  if (!folder) make_folder(path.parent_path());
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | (folder ? 0 : O_CREAT), 0666));
  if (!file) fail_with_errno(path, "open the lock");
  return file;
}

fs::path through_links(const fs::path& path) {
  std::error_code error;
  if (!fs::is_symlink(path, error)) return path;
  fs::path target = fs::weakly_canonical(path, error);
  return error ? path : target;
}

}  // namespace

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  const Descriptor old(std::exchange(number_, std::exchange(other.number_, -1)));
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor open_for_reading(const fs::path& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) fail_with_errno(path, "open it");
  struct stat facts {};
  if (::fstat(file.get(), &facts) == 0 && S_ISDIR(facts.st_mode)) fail_at({.file = path}, "is a folder, not a file");
  return file;
}

std::size_t read_some(const Descriptor& file, char* buffer, std::size_t size, const fs::path& path) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = ::read(file.get(), buffer + done, size - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_with_errno(path, "read it");
    if (count > 0) done += count;
  }
  return done;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file = open_for_reading(path);
  const auto refuse = [&] { fail_at({.file = path}, "is larger than the limit of {} bytes", limit); };
  struct stat facts {};
  if (::fstat(file.get(), &facts) == 0 && static_cast<std::size_t>(facts.st_size) > limit) refuse();
  // Pipes and the files of /proc have no size, so read until one block comes back short.
  const std::size_t block = std::max<std::size_t>(facts.st_size + 1, 1 << 14);
  std::string bytes;
  for (std::size_t count = block; count == block;) {
    const std::size_t size = bytes.size();
    bytes.resize(size + block);
    count = read_some(file, bytes.data() + size, block, path);
    bytes.resize(size + count);
    if (bytes.size() > limit) refuse();
  }
  return bytes;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (!folder.empty()) fs::create_directories(folder, error);
  if (error) fail_at({.file = folder}, "cannot make this folder: {}", error.message());
}

AtomicFile::AtomicFile(const fs::path& path, bool durable) : path_(through_links(path)), durable_(durable) {
  struct stat old {};
  const bool replaces = ::stat(path_.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) {
    // A device or a pipe, such as /dev/null, is written to and never replaced.
    file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_) fail_with_errno(path_, "write it");
    return;
  }
  const fs::path folder = path_.has_parent_path() ? path_.parent_path() : ".";
  make_folder(folder);
  temporary_ = folder / fmt::format(".retrace-{}-{:08x}.part", ::getpid(), std::random_device()());
  if (::access("/proc/self/fd", F_OK) == 0) {
    file_ = Descriptor(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  }
  if (!file_) {  // Not every file system has nameless files.
    file_ = Descriptor(::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    if (!file_) fail_with_errno(path_, "write it");
    named_ = true;
  }
  if (replaces) ::fchmod(file_.get(), old.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (named_) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_with_errno(path_, "write it");
    if (count > 0) bytes.remove_prefix(count);
  }
}

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  if (durable_ && ::fsync(file_.get()) != 0) fail_with_errno(path_, "write it");
  if (!named_) {
    const std::string handle = fmt::format("/proc/self/fd/{}", file_.get());
    if (::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail_with_errno(path_, "write it");
    }
    named_ = true;
  }
  if (::rename(temporary_.c_str(), path_.c_str()) != 0) fail_with_errno(path_, "write it");
  named_ = false;
}

void write_file(const fs::path& path, std::string_view bytes, bool durable) {
  AtomicFile file(path, durable);
  file.write(bytes);
  file.commit();
}

FileLock::FileLock(const fs::path& path) : file_(open_lock(path)) {
  while (::flock(file_.get(), LOCK_EX) != 0) {
    if (errno != EINTR) fail_with_errno(path, "lock it");
  }
}

TemporaryFolder::TemporaryFolder() {
  const char* root = std::getenv("TMPDIR");
  std::string pattern = fs::absolute(root != nullptr && *root != '\0' ? root : "/tmp") / "retrace-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) fail_with_errno(pattern, "make a temporary folder");
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

}  // namespace retrace
