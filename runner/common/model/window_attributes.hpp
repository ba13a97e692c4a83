#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "trace/call.hpp"

// How the calls of all window systems pass handles, results and lists of attributes.

namespace retrace {

constexpr int kEglNone = 0x3038;

inline bool is_any(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

/// A handle or a number, also where it was recorded as an output or as a structure such as XVisualInfo.
inline std::uint64_t handle_of(const Value& value) {
  if (value.items().empty()) return value.integer();
  // Two XVisualInfos are the same visual if their second member, the id, is.
  const bool is_visual_info = value.kind == Value::Kind::structure && value.size > 1;
  return handle_of(value.items()[is_visual_info ? 1 : 0]);
}

/// Old recordings lack some results; only a recorded failure counts as one.
inline bool has_failed(const Call& call) { return !call.result.is_null() && call.result.integer() == 0; }

/// Looks in a list of keys and values that ends at `end`. `is_flag` picks the keys that have no value.
inline std::optional<int> attribute(const Value& list, int key, int end = 0, bool (*is_flag)(std::int64_t) = nullptr) {
  const auto items = list.items();
  std::optional<int> found;
  for (std::size_t i = 0; i < items.size() && items[i].integer() != end; ++i) {
    const std::int64_t this_key = items[i].integer();
    const bool has_value = (is_flag == nullptr || !is_flag(this_key)) && ++i < items.size();
    if (this_key == key) found = has_value ? static_cast<int>(items[i].integer()) : 1;
  }
  return found;
}

/// Most attributes of a CGL pixel format stand without a value.
inline bool is_cgl_flag(std::int64_t key) {
  const auto valued = {7, 8, 11, 12, 13, 14, 55, 56, 70, 84, 99, 128};
  return std::find(valued.begin(), valued.end(), key) == valued.end();
}

}  // namespace retrace
