#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "base/error.hpp"

namespace retrace {

/// Objects keep their keys in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, as a driver's log may hold, become U+FFFD. A negative indent gives one line.
std::string json_text(const Json& json, int indent = 2);

/// Throws an Error with the file and line where the text is not JSON.
Json read_json(const fs::path& path);

}  // namespace retrace

#define RETRACE_JSON_DECLARE(Type)                      \
  void to_json(retrace::Json& json, const Type& value); \
  void from_json(const retrace::Json& json, Type& value)  // NOLINT(bugprone-macro-parentheses)
