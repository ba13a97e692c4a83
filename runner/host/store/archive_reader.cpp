#include "store/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "base/text.hpp"
#include "cache/sizes.hpp"

namespace retrace {
namespace {

constexpr std::size_t kArchiveBlock = std::size_t{1} << 18;
constexpr int kMaxMembers = 100'000;

bool is_added_by_macos(const std::string& name) {
  const std::string file = fs::path(name).filename();
  return name.starts_with("__MACOSX/") || file.starts_with("._") || file == ".DS_Store";
}

}  // namespace

Utf8Locale::Utf8Locale() : own_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(::uselocale(own_)) {}

Utf8Locale::~Utf8Locale() {
  ::uselocale(before_);
  if (own_ != nullptr) ::freelocale(own_);
}

std::string plain_member_name(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return fs::path(name).lexically_normal().relative_path();
}

ArchiveReader::ArchiveReader(const fs::path& path)
    : path_(path),
      limit_(unpack_limit()),
      gzip_buffer_(kArchiveBlock),
      gzip_(gzopen(path.c_str(), "rbe"), gzclose),
      archive_(archive_read_new(), archive_read_free) {
  if (!gzip_) fail_with_errno(path_, "open it");
  open();
}

void ArchiveReader::open() {
  archive_read_support_format_tar(archive_.get());
  gzbuffer(gzip_.get(), kArchiveBlock);
  if (gzdirect(gzip_.get()) == 0) {
    // libarchive does not verify gzip's checksum, and would unpack a damaged trace without a word. zlib does.
    const auto read_block = [](archive*, void* self, const void** block) -> la_ssize_t {
      *block = static_cast<ArchiveReader*>(self)->gzip_buffer_.data();
      return static_cast<ArchiveReader*>(self)->read_gzip();
    };
    if (archive_read_open(archive_.get(), this, nullptr, read_block, nullptr) != ARCHIVE_OK) fail_as_damaged();
    return;
  }
  gzip_.reset();
  archive_read_support_format_zip(archive_.get());
  archive_read_support_filter_xz(archive_.get());
  archive_read_support_filter_zstd(archive_.get());
  archive_read_support_filter_bzip2(archive_.get());
  if (archive_read_open_filename(archive_.get(), path_.c_str(), kArchiveBlock) != ARCHIVE_OK) fail_as_damaged();
}

long ArchiveReader::read_gzip() {
  const int count = gzread(gzip_.get(), gzip_buffer_.data(), gzip_buffer_.size());
  int status = Z_OK;
  gzerror(gzip_.get(), &status);
  if (status == Z_OK) return count;
  archive_set_error(archive_.get(), EILSEQ, status == Z_BUF_ERROR ? "it is cut short" : "its gzip data is corrupt");
  return -1;
}

std::optional<ArchiveReader::Member> ArchiveReader::next() {
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) break;
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_as_damaged();
    if (++members_ > kMaxMembers) fail_at({.file = path_}, "has more than the limit of {} members", kMaxMembers);
    const std::uint64_t size = std::max<la_int64_t>(archive_entry_size(entry), 0);
    check_size(declared_ += size);
    const char* stored_name = archive_entry_pathname(entry);
    if (stored_name == nullptr || archive_entry_filetype(entry) == AE_IFDIR) continue;
    const std::string name = plain_member_name(stored_name);
    if (is_added_by_macos(name)) continue;
    return Member{name, archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr};
  }
  // gzip's checksum follows the padding at the end of the tar file.
  for (long count = gzip_ ? 1 : 0; count != 0; check_size(declared_ += count)) {
    count = read_gzip();
    if (count < 0) fail_as_damaged();
  }
  return std::nullopt;
}

void ArchiveReader::read(const std::function<void(std::string_view)>& take) {
  std::vector<char> block(kArchiveBlock);
  std::uint64_t size = 0;
  while (const la_ssize_t count = archive_read_data(archive_.get(), block.data(), block.size())) {
    if (count < 0) fail_as_damaged();
    check_size(size += count);  // A zip member need not declare its size.
    take({block.data(), static_cast<std::size_t>(count)});
  }
}

void ArchiveReader::check_size(std::uint64_t unpacked) const {
  if (unpacked <= limit_) return;
  fail_at({.file = path_}, "unpacks to more than the limit of {}; RETRACE_UNPACK_LIMIT sets it", size_text(limit_));
}

void ArchiveReader::fail_as_damaged() const {
  const char* reason = archive_error_string(archive_.get());
  fail_at({.file = path_}, "is damaged, or is no tar or zip archive: {}",
          trim(reason != nullptr ? reason : "it is cut short"));
}

}  // namespace retrace
