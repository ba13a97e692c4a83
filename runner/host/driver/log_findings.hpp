#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/tasks.hpp"

namespace retrace {

/// What a driver's log showed. It is fed line by line, so nothing is missed where the log itself is shortened.
class LogFindings {
 public:
  explicit LogFindings(Strings sought = {}) : sought_(std::move(sought)) {}

  void take(std::string_view line);

  /// The first line that held `text`, which must be among the sought ones. Null if none did.
  const std::string* line_with(const std::string& text) const;
  /// Whether Vulkan's validation layer announced itself.
  bool validation_was_live() const { return validation_was_live_; }
  /// Messages that differ only in their handles are counted as one.
  std::vector<DriverMessage> validation_errors() const;
  /// Each Vulkan device that was opened, with its driver's file. The loader tells them if VK_LOADER_DEBUG asks for it.
  const std::map<std::string, std::string>& opened_devices() const { return opened_devices_; }

 private:
  void take_validation_error(std::string_view report);
  /// Counts the error whose text was still being read.
  void finish();
  void count_validation_error(std::string text, std::string_view detail);

  Strings sought_;
  std::map<std::string, std::string> first_lines_;
  bool validation_was_live_ = false;
  std::vector<DriverMessage> validation_errors_;
  std::optional<std::string> open_id_;  ///< Of an error whose text is on the lines that follow.
  std::string open_text_;
  std::map<std::string, std::string> opened_devices_;
};

}  // namespace retrace
