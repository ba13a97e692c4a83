#include "driver/driver_log.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <tuple>

#include "base/process.hpp"

namespace retrace {
namespace {

constexpr std::size_t kLongestLine = std::size_t{1} << 16;
constexpr std::size_t kLastLines = 6;
constexpr std::size_t kLastLineLength = 300;

/// Vulkan drivers print the first wherever there is no desktop, and Mesa the second for the lanes' own variable.
bool says_nothing(const std::string& line) {
  return trim(line).empty() || contains(line, "XDG_RUNTIME_DIR is invalid or not set") ||
         contains(line, "default value of option mesa_glthread overridden");
}

}  // namespace

DriverLog::DriverLog(const fs::path& file, Strings sought) : findings_(std::move(sought)) {
  if (!file.empty()) {
    make_folder(file.parent_path());
    file_ = Descriptor(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file_) fail_with_errno(file, "write it");
  }
  std::tie(read_end_, write_end_) = make_pipe();
  stop_signal_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
  if (!stop_signal_) fail_with_errno(file, "watch the log");
  listener_ = std::thread(&DriverLog::listen, this);
}

DriverLog::~DriverLog() {
  ::eventfd_write(stop_signal_.get(), 1);
  listener_.join();
  const auto lock = catch_up();
  if (size_ <= kKeptBytes) return;
  const std::uint64_t unwritten = size_ - kKeptBytes;
  if (unwritten > kKeptBytes) write_out(fmt::format("\n[{} bytes are left out here]\n", unwritten - kKeptBytes));
  write_out(std::string_view(recent_).substr(recent_.size() - std::min<std::uint64_t>(unwritten, kKeptBytes)));
}

void DriverLog::add(std::string_view text) {
  const auto lock = catch_up();
  take(text);
}

std::uint64_t DriverLog::size() {
  const auto lock = catch_up();
  return size_;
}

std::string DriverLog::since(std::uint64_t offset) {
  const auto lock = catch_up();
  return recent_.substr(recent_.size() - std::min<std::uint64_t>(size_ - offset, recent_.size()));
}

std::string DriverLog::last_words(std::uint64_t offset) {
  Strings lines = split(since(offset), '\n');
  std::erase_if(lines, says_nothing);
  const auto is_fatal = [](const std::string& line) { return contains(to_lower(line), "fatal"); };
  const auto fatal_end = std::find_if(lines.rbegin(), lines.rend(), is_fatal).base();
  const auto fatal_start = std::find_if_not(std::reverse_iterator(fatal_end), lines.rend(), is_fatal).base();
  std::string words;
  for (const std::span<const std::string> part :
       {std::span(fatal_start, fatal_end), std::span(fatal_end, lines.end())}) {
    for (const std::string& line : part.last(std::min(part.size(), kLastLines)))
      words += "\n  " + line.substr(0, kLastLineLength);
  }
  return words;
}

LogFindings DriverLog::findings() {
  const auto lock = catch_up();
  LogFindings so_far = findings_;
  so_far.take(open_line_);
  return so_far;
}

void DriverLog::listen() {
  pollfd entries[] = {{.fd = read_end_.get(), .events = POLLIN}, {.fd = stop_signal_.get(), .events = POLLIN}};
  while (entries[1].revents == 0) {
    if (::poll(entries, std::size(entries), -1) > 0) catch_up();
  }
}

std::unique_lock<std::mutex> DriverLog::catch_up() {
  std::unique_lock lock(mutex_);
  int waiting = 0;
  if (::ioctl(read_end_.get(), FIONREAD, &waiting) == 0 && waiting > 0) {
    std::string bytes(waiting, '\0');
    bytes.resize(std::max<ssize_t>(0, ::read(read_end_.get(), bytes.data(), bytes.size())));
    take(bytes);
  }
  return lock;
}

void DriverLog::take(std::string_view bytes) {
  if (size_ < kKeptBytes) write_out(bytes.substr(0, kKeptBytes - size_));
  size_ += bytes.size();
  recent_ += bytes;
  if (recent_.size() > 2 * kKeptBytes) recent_.erase(0, recent_.size() - kKeptBytes);

  while (!bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    open_line_ += bytes.substr(0, end);
    bytes.remove_prefix(end == std::string_view::npos ? bytes.size() : end + 1);
    if (end != std::string_view::npos) {
      findings_.take(open_line_);
      open_line_.clear();
    } else if (open_line_.size() > kLongestLine) {
      // Half stays, so that a text across the cut is still found.
      findings_.take(open_line_);
      open_line_.erase(0, open_line_.size() - kLongestLine / 2);
    }
  }
}

// A full disk shortens the log, and changes no verdict.
void DriverLog::write_out(std::string_view bytes) {
  while (file_ && !bytes.empty()) {
    const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return;
    if (count > 0) bytes.remove_prefix(count);
  }
}

}  // namespace retrace
