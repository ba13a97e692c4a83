#include "trace/container.hpp"

#include <brotli/decode.h>
#include <endian.h>
#include <snappy-sinksource.h>
#include <snappy.h>
#include <sys/stat.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <span>

#include "base/files.hpp"
#include "trace/limits.hpp"

namespace retrace {
namespace {

using namespace std::string_view_literals;

/// A file that is read once from start to end, and whose first bytes can be looked at before that.
class TraceFile {
 public:
  explicit TraceFile(const fs::path& path) : path_(path), file_(open_for_reading(path)), head_(32, '\0') {
    struct stat status {};
    if (fstat(file_.get(), &status) == 0) size_ = status.st_size;
    head_.resize(read_some(file_, head_.data(), head_.size(), path_));
  }

  std::size_t read(char* buffer, std::size_t size) {
    std::size_t count = offset_ < head_.size() ? head_.copy(buffer, size, offset_) : 0;
    count += read_some(file_, buffer + count, size - count, path_);
    offset_ += count;
    return count;
  }

  const fs::path& path() const { return path_; }
  std::string_view head() const { return head_; }
  std::uint64_t offset() const { return offset_; }
  double share(std::uint64_t offset) const { return offset < size_ ? static_cast<double>(offset) / size_ : 1.0; }

 private:
  fs::path path_;
  Descriptor file_;
  std::string head_;
  std::uint64_t size_ = 0;
  std::uint64_t offset_ = 0;
};

/// "at", then blocks that each follow their 32-bit length.
class SnappyContainer final : public Container {
 public:
  explicit SnappyContainer(TraceFile file) : file_(std::move(file)) {
    std::array<char, 2> magic{};
    file_.read(magic.data(), magic.size());
  }

  Status read(Chunk& chunk) override {
    chunk.bytes.resize(0);
    while (chunk.bytes.empty() && status_ == Status::more) read_block(chunk.bytes);
    chunk.progress = file_.share(file_.offset());
    return chunk.bytes.empty() ? status_ : Status::more;
  }

 private:
  void read_block(std::string& bytes) {
    block_start_ = file_.offset();
    std::uint32_t header = 0;
    const std::size_t header_size = file_.read(reinterpret_cast<char*>(&header), sizeof header);
    const std::size_t length = le32toh(header);
    // A length of zero is space that a file system had set aside when the recording died.
    if (header_size < sizeof header || length == 0) {
      status_ = header_size == 0 ? Status::end : Status::cut;
      return;
    }
    packed_.resize(checked_size(length));
    packed_.resize(file_.read(packed_.data(), length));
    std::size_t size = 0;
    const bool has_size = snappy::GetUncompressedLength(packed_.data(), packed_.size(), &size);
    // In a block that is damaged as well as cut, Snappy may count bytes that it never wrote.
    bytes.assign(checked_size(size), '\xff');
    if (packed_.size() == length) {
      if (!snappy::RawUncompress(packed_.data(), length, bytes.data())) fail_to_unpack();
      return;
    }
    status_ = Status::cut;
    snappy::ByteArraySource source(packed_.data(), packed_.size());
    snappy::UncheckedByteArraySink sink(bytes.data());
    const std::size_t whole_part = has_size ? snappy::UncompressAsMuchAsPossible(&source, &sink) : 0;
    if (whole_part > size) fail_to_unpack();
    bytes.resize(whole_part);
  }

  [[noreturn]] void fail_to_unpack() const {
    fail_at({file_.path()}, "the trace is damaged: the Snappy chunk at byte {} does not decompress", block_start_);
  }

  std::size_t checked_size(std::size_t size) const {
    if (size <= trace_limits::kChunkBytes) return size;
    fail_at({file_.path()}, "the Snappy chunk at byte {} claims {} bytes, and the limit is {}", block_start_, size,
            trace_limits::kChunkBytes);
  }

  TraceFile file_;
  std::string packed_;
  std::uint64_t block_start_ = 0;
  Status status_ = Status::more;
};

/// What the three formats that are one long stream have in common.
class StreamContainer : public Container {
 public:
  explicit StreamContainer(TraceFile file) : file_(std::move(file)) {}
  StreamContainer(const StreamContainer&) = delete;
  StreamContainer& operator=(const StreamContainer&) = delete;

  Status read(Chunk& chunk) final {
    chunk.bytes.resize(trace_limits::kMebibyte);
    std::span<char> output = chunk.bytes;
    while (!output.empty()) {
      if (input_.empty()) input_ = {packed_.data(), file_.read(packed_.data(), packed_.size())};
      if (input_.empty() && complete_) break;
      const Step done = step(input_, output);
      if (done.read == 0 && done.written == 0) break;
      complete_ = done.complete;
      input_ = input_.subspan(done.read);
      output = output.subspan(done.written);
    }
    chunk.bytes.resize(chunk.bytes.size() - output.size());
    chunk.progress = file_.share(file_.offset() - input_.size());
    if (!chunk.bytes.empty()) return Status::more;
    return complete_ ? Status::end : Status::cut;
  }

 protected:
  struct Step {
    std::size_t read;
    std::size_t written;
    bool complete;  ///< Whether the file may end here.
  };
  virtual Step step(std::span<const char> input, std::span<char> output) = 0;

  [[noreturn]] void fail_as_damaged(std::string_view format, std::string_view cause) const {
    fail_at({file_.path()}, "the trace is damaged: its {} stream breaks off after byte {} ({})", format,
            file_.offset() - input_.size(), cause);
  }
  const fs::path& path() const { return file_.path(); }

 private:
  TraceFile file_;
  std::array<char, std::size_t{128} << 10> packed_;
  std::span<const char> input_;
  bool complete_ = false;
};

class GzipContainer final : public StreamContainer {
 public:
  explicit GzipContainer(TraceFile file) : StreamContainer(std::move(file)) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~GzipContainer() override { inflateEnd(&stream_); }

 private:
  Step step(std::span<const char> input, std::span<char> output) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = output.size();
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_BUF_ERROR && result != Z_STREAM_END)
      fail_as_damaged("gzip", stream_.msg != nullptr ? stream_.msg : zError(result));
    if (result == Z_STREAM_END) inflateReset(&stream_);  // Another member may follow.
    return {input.size() - stream_.avail_in, output.size() - stream_.avail_out, result == Z_STREAM_END};
  }

  z_stream stream_{};
};

/// The seekable form is a row of frames and an index in a skippable frame, so it reads like any other.
class ZstdContainer final : public StreamContainer {
 public:
  explicit ZstdContainer(TraceFile file) : StreamContainer(std::move(file)) {
    if (!stream_) throw std::bad_alloc();
  }

 private:
  Step step(std::span<const char> input, std::span<char> output) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const std::size_t result = ZSTD_decompressStream(stream_.get(), &to, &from);
    if (ZSTD_isError(result)) fail_as_damaged("zstd", ZSTD_getErrorName(result));
    return {from.pos, to.pos, result == 0};
  }

  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
};

/// Brotli has no magic number, so every file that is no trace at all comes here too.
class BrotliContainer final : public StreamContainer {
 public:
  explicit BrotliContainer(TraceFile file) : StreamContainer(std::move(file)) {
    if (!stream_) throw std::bad_alloc();
  }

 private:
  Step step(std::span<const char> input, std::span<char> output) override {
    const auto* from = reinterpret_cast<const std::uint8_t*>(input.data());
    auto* to = reinterpret_cast<std::uint8_t*>(output.data());
    std::size_t unread = input.size();
    std::size_t room = output.size();
    const auto result = BrotliDecoderDecompressStream(stream_.get(), &unread, &from, &room, &to, nullptr);
    if (result == BROTLI_DECODER_RESULT_ERROR) {
      if (!has_written_) fail_at({path()}, "not an apitrace file: it is none of Snappy, gzip, zstd and Brotli");
      fail_as_damaged("Brotli", BrotliDecoderErrorString(BrotliDecoderGetErrorCode(stream_.get())));
    }
    has_written_ |= room < output.size();
    return {input.size() - unread, output.size() - room, result == BROTLI_DECODER_RESULT_SUCCESS};
  }

  std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> stream_{
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance};
  bool has_written_ = false;
};

}  // namespace

std::unique_ptr<Container> open_container(const fs::path& path) {
  TraceFile file(path);
  const std::string_view head = file.head();
  if (head.empty()) fail_at({file.path()}, "the trace is empty");
  if (head.starts_with("version https://git-lfs"))
    fail_at({file.path()}, "this is a Git LFS pointer, not the trace; run `git lfs pull`");
  if (head.starts_with("at")) return std::make_unique<SnappyContainer>(std::move(file));
  if (head.starts_with("\x1f\x8b")) return std::make_unique<GzipContainer>(std::move(file));
  const bool skippable_frame = (head[0] & 0xf0) == 0x50 && head.substr(1).starts_with("\x2a\x4d\x18"sv);
  if (head.starts_with("\x28\xb5\x2f\xfd") || skippable_frame) return std::make_unique<ZstdContainer>(std::move(file));
  return std::make_unique<BrotliContainer>(std::move(file));
}

}  // namespace retrace
