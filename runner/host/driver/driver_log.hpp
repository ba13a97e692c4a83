#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "base/files.hpp"
#include "driver/log_findings.hpp"

namespace retrace {

/// Collects what a driver and its tools print, through a pipe, so that a flood fills neither disk nor memory.
/// Each reader first takes in all that was printed up to then.
class DriverLog {
 public:
  /// How much of the start and of the end is kept.
  static constexpr std::size_t kKeptBytes = std::size_t{1} << 20;

  /// Appends to `file`, unless that is empty: the start as it comes, and the end when the object goes.
  explicit DriverLog(const fs::path& file = {}, Strings sought = {});
  DriverLog(const DriverLog&) = delete;
  DriverLog& operator=(const DriverLog&) = delete;
  ~DriverLog();

  /// For Launch::output.
  int inlet() const { return write_end_.get(); }
  void add(std::string_view text);

  /// How many bytes have come.
  std::uint64_t size();
  /// What came after the first `offset` bytes, as far as it is still kept.
  std::string since(std::uint64_t offset);
  /// The last fatal lines and the last lines after them, each indented after a line break, to end a message
  /// with.
  std::string last_words(std::uint64_t offset = 0);
  LogFindings findings();

 private:
  void listen();
  /// Locks the object and empties the pipe.
  std::unique_lock<std::mutex> catch_up();
  void take(std::string_view bytes);
  void write_out(std::string_view bytes);

  Descriptor file_;
  Descriptor read_end_;
  Descriptor write_end_;
  Descriptor stop_signal_;
  std::mutex mutex_;
  std::uint64_t size_ = 0;
  std::string recent_;
  std::string open_line_;
  LogFindings findings_;
  std::thread listener_;
};

}  // namespace retrace
