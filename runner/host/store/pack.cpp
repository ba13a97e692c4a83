#include "store/pack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zstd.h>

#include <exception>
#include <memory>
#include <vector>

#include "base/files.hpp"
#include "cache/sizes.hpp"
#include "store/archive_reader.hpp"

namespace retrace {
namespace {

struct Compression {
  std::string_view ending;
  int filter;
  const char* options;
};

constexpr Compression kCompressions[] = {
    {".tar.zst", ARCHIVE_FILTER_NONE, ""},
    {".tar.xz", ARCHIVE_FILTER_XZ, "compression-level=6"},
    {".tgz", ARCHIVE_FILTER_GZIP, "compression-level=9,!timestamp"},
    {".tar.gz", ARCHIVE_FILTER_GZIP, "compression-level=9,!timestamp"},
};

const Compression& compression_for(const fs::path& archive) {
  for (const Compression& compression : kCompressions) {
    if (archive.native().ends_with(compression.ending)) return compression;
  }
  fail_at({.file = archive}, "the name of an archive must end in .tar.zst, .tar.xz, .tgz or .tar.gz");
}

/// Takes libarchive's output. It does the zstd itself, because libarchive's has no checksum and damage would not show.
class PackedOutput {
 public:
  PackedOutput(const fs::path& archive, bool with_zstd) : file_(archive, true) {
    if (!with_zstd) return;
    zstd_.reset(ZSTD_createCCtx());
    if (!zstd_) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 15);
    ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_checksumFlag, 1);
  }

  /// An exception cannot pass through libarchive, and waits for throw_any_fault().
  static la_ssize_t on_bytes(archive*, void* output, const void* bytes, std::size_t size) {
    auto& self = *static_cast<PackedOutput*>(output);
    try {
      self.write({static_cast<const char*>(bytes), size}, ZSTD_e_continue);
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      self.fault_ = std::current_exception();
      return -1;
    }
  }

  void throw_any_fault() const {
    if (fault_) std::rethrow_exception(fault_);
  }

  void commit() {
    write({}, ZSTD_e_end);
    file_.commit();
  }

 private:
  void write(std::string_view bytes, ZSTD_EndDirective directive) {
    if (!zstd_) return file_.write(bytes);
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (bool done = false; !done;) {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      const std::size_t left = ZSTD_compressStream2(zstd_.get(), &out, &in, directive);
      if (ZSTD_isError(left) != 0) fail("zstd cannot compress the trace: {}", ZSTD_getErrorName(left));
      file_.write({buffer_.data(), out.pos});
      done = directive == ZSTD_e_end ? left == 0 : in.pos == in.size;
    }
  }

  AtomicFile file_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_{nullptr, ZSTD_freeCCtx};
  std::vector<char> buffer_ = std::vector<char>(ZSTD_CStreamOutSize());
  std::exception_ptr fault_;
};

}  // namespace

void pack_trace(const fs::path& trace, const fs::path& archive, const std::string& member,
                const std::function<void(double)>& on_progress) {
  const Compression& compression = compression_for(archive);
  const Descriptor input = open_for_reading(trace);
  const std::uint64_t size = fs::file_size(trace);
  const Utf8Locale locale;
  PackedOutput output(archive, compression.ending == ".tar.zst");
  const std::unique_ptr<struct archive, decltype(&archive_write_free)> writer(archive_write_new(), archive_write_free);
  const auto check = [&](la_ssize_t status) {
    output.throw_any_fault();
    if (status >= ARCHIVE_OK) return;
    const char* reason = archive_error_string(writer.get());
    fail_at({.file = archive}, "cannot write it: {}", reason != nullptr ? reason : "libarchive gives no reason");
  };
  check(archive_write_set_format_pax_restricted(writer.get()));
  check(archive_write_add_filter(writer.get(), compression.filter));
  check(archive_write_set_options(writer.get(), compression.options));
  check(archive_write_set_bytes_in_last_block(writer.get(), 1));
  check(archive_write_open(writer.get(), &output, nullptr, PackedOutput::on_bytes, nullptr));

  // The owner and the times stay 0.
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), member.empty() ? trace.filename().c_str() : member.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  check(archive_write_header(writer.get(), entry.get()));

  std::vector<char> block(kMiB);
  std::uint64_t packed = 0;
  while (const std::size_t count = read_some(input, block.data(), block.size(), trace)) {
    check(archive_write_data(writer.get(), block.data(), count));
    packed += count;
    if (on_progress) on_progress(static_cast<double>(packed) / static_cast<double>(size));
  }
  if (packed != size) fail_at({.file = trace}, "changed while it was being packed");
  check(archive_write_close(writer.get()));
  output.commit();
}

}  // namespace retrace
