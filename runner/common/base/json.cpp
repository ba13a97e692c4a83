#include "base/json.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace retrace {

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json read_json(const fs::path& path) {
  constexpr int kDeepest = 100;
  const std::string text = read_file(path, std::size_t{256} << 20);
  try {
    return Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
      if (depth > kDeepest) fail_at({.file = path}, "is nested more than {} levels deep", kDeepest);
      return true;
    });
  } catch (const Json::parse_error& error) {
    const auto lines = std::count(text.begin(), text.begin() + std::min(error.byte, text.size()), '\n');
    const std::string_view what = error.what();
    fail_at({.file = path, .line = static_cast<int>(lines) + 1}, "not JSON: {}", what.substr(what.find(": ") + 2));
  } catch (const Json::exception& error) {
    fail_at({.file = path}, "not JSON: {}", error.what());
  }
}

}  // namespace retrace
