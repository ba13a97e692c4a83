#include "driver/log_findings.hpp"

#include <algorithm>

namespace retrace {
namespace {

constexpr std::string_view kValidationError = "Validation Error: [";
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
  if (const std::size_t start = line.find(kValidationError); start != std::string_view::npos) {
    take_validation_error(line.substr(start + kValidationError.size()));
  } else if (contains(line, "Validation Information: [") && contains(line, "-status-message")) {
    validation_was_live_ = true;
  }
}

const std::string* LogFindings::line_with(const std::string& text) const {
  const auto found = first_lines_.find(text);
  return found == first_lines_.end() ? nullptr : &found->second;
}

// `report` reads " ID ] Object 0: ... | MessageID = 0x1234 | TEXT".
void LogFindings::take_validation_error(std::string_view report) {
  std::string text(trim(report.substr(0, report.find(']'))));
  const std::size_t bar = report.find('|', report.find("MessageID"));
  const std::string whole =
      bar == std::string_view::npos ? text : text + ": " + without_handles(trim(report.substr(bar + 1)));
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
