#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <tuple>

#include "base/error.hpp"

namespace retrace {

/// Objects keep their keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, as a driver's log may hold, become U+FFFD. A negative indent gives one line.
std::string json_text(const Json& json, int indent = 2);

/// Throws an Error with the file and line where the text is not JSON.
Json read_json(const fs::path& path);

}  // namespace retrace

/// Inside a struct: stores these members in JSON under their own names. One that the JSON lacks keeps its default.
#define RETRACE_FIELDS(...)                                     \
  static constexpr std::string_view kFieldNames = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }               \
  auto fields() const { return std::tie(__VA_ARGS__); }
