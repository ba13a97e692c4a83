#include "driver/log_findings.hpp"

#include <algorithm>
#include <utility>

namespace retrace {
namespace {

constexpr std::string_view kValidationError = "Validation Error: [";
constexpr std::string_view kDeviceStart = "Using \"";
constexpr std::string_view kDeviceEnd = "\" with driver: \"";
constexpr std::size_t kLongestValidationText = 4000;
constexpr std::size_t kMostValidationTexts = 500;

std::string without_handles(std::string_view text) {
  std::string plain;
  for (std::size_t handle = text.find("0x"); handle != std::string_view::npos; handle = text.find("0x")) {
    plain.append(text.substr(0, handle)).append("0x...");
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("0123456789abcdef", handle + 2)));
  }
  return plain.append(text);
}

}  // namespace

void LogFindings::take(std::string_view line) {
  for (const std::string& text : sought_) {
    if (contains(line, text)) first_lines_.try_emplace(text, line);
  }
  const std::size_t device = line.find(kDeviceStart);
  const std::size_t device_end = device == std::string_view::npos ? device : line.find(kDeviceEnd, device);
  if (const std::size_t start = line.find(kValidationError); start != std::string_view::npos) {
    finish();
    take_validation_error(line.substr(start + kValidationError.size()));
  } else if (contains(line, "Validation Information: [")) {
    validation_was_live_ |= contains(line, "-status-message") || contains(line, "CURRENT-VALIDATION-ENABLED");
  } else if (device_end != std::string_view::npos) {
    const std::string_view file = line.substr(device_end + kDeviceEnd.size());
    opened_devices_.emplace(line.substr(0, device_end).substr(device + kDeviceStart.size()),
                            file.substr(0, file.rfind('"')));
  } else if (open_id_) {
    const std::string_view text = trim(line);
    if (text.empty() || text.starts_with("Objects: ") || open_text_.size() > kLongestValidationText) return finish();
    open_text_.append(" ").append(text);
  }
}

std::vector<DriverMessage> LogFindings::validation_errors() const {
  LogFindings all = *this;
  all.finish();
  return all.validation_errors_;
}

void LogFindings::finish() {
  if (open_id_) count_validation_error(*std::exchange(open_id_, std::nullopt), std::exchange(open_text_, {}));
}

const std::string* LogFindings::line_with(const std::string& text) const {
  const auto found = first_lines_.find(text);
  return found == first_lines_.end() ? nullptr : &found->second;
}

// `report` reads " ID ] Object 0: ... | MessageID = 0x1234 | TEXT". Newer layers end the line before the text.
void LogFindings::take_validation_error(std::string_view report) {
  open_id_ = trim(report.substr(0, report.find(']')));
  if (const std::size_t bar = report.find('|', report.find("MessageID")); bar != std::string_view::npos) {
    open_text_ = report.substr(bar + 1);
    finish();
  }
}

void LogFindings::count_validation_error(std::string text, std::string_view detail) {
  const std::string whole = trim(detail).empty() ? text : text + ": " + without_handles(trim(detail));
  auto same = std::ranges::find(validation_errors_, whole, &DriverMessage::text);
  if (same == validation_errors_.end() && validation_errors_.size() >= kMostValidationTexts) {
    same = std::ranges::find(validation_errors_, text, &DriverMessage::text);
  } else {
    text = whole;
  }
  if (same != validation_errors_.end()) {
    ++same->count;
  } else {
    validation_errors_.push_back({.kind = "validation", .text = std::move(text)});
  }
}

}  // namespace retrace
