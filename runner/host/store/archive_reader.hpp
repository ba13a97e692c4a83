#pragma once

#include <clocale>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

struct archive;
struct gzFile_s;

namespace retrace {

/// Makes this thread's locale UTF-8 while it lives. In the C locale, libarchive drops names that are not ASCII.
class Utf8Locale {
 public:
  Utf8Locale();
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale();

 private:
  locale_t own_;
  locale_t before_;
};

/// A member's name with forward slashes, and without "./" or a leading slash.
std::string plain_member_name(std::string name);

/// Reads a tar or zip archive from start to end. Every fault is an Error that names the archive.
class ArchiveReader {
 public:
  struct Member {
    std::string name;      ///< As plain_member_name() gives it.
    bool is_file = false;  ///< Not a link or a device.
  };

  explicit ArchiveReader(const fs::path& path);

  /// Skips folders, and the files that macOS adds.
  std::optional<Member> next();
  /// Hands over the bytes of the member that next() gave, piece by piece.
  void read(const std::function<void(std::string_view)>& take);

 private:
  void open();
  long read_gzip();
  void check_size(std::uint64_t unpacked) const;
  [[noreturn]] void fail_as_damaged() const;

  fs::path path_;
  Utf8Locale locale_;
  std::uint64_t limit_;
  std::uint64_t declared_ = 0;
  int members_ = 0;
  std::vector<char> gzip_buffer_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace retrace
