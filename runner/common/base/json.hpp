#pragma once

// Slow to compile: include it from source files only. Headers use base/json_fwd.hpp.
#include <nlohmann/json.hpp>
#include <optional>

#include "base/json_fwd.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(retrace::Json& json, const std::optional<T>& value) {
    json = value ? retrace::Json(*value) : retrace::Json();
  }
  static void from_json(const retrace::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
  }
};

#define RETRACE_JSON_WRITE(field) json[#field] = value.field;
#define RETRACE_JSON_READ(field) \
  if (const auto found = json.find(#field); found != json.end()) found->get_to(value.field);

/// Defines what RETRACE_JSON_DECLARE declares. A field that the JSON lacks keeps its default.
#define RETRACE_JSON_FIELDS(Type, ...)                                                              \
  void to_json(retrace::Json& json, const Type& value) {                                            \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(RETRACE_JSON_WRITE, __VA_ARGS__))                      \
  }                                                                                                 \
  void from_json(const retrace::Json& json, Type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(RETRACE_JSON_READ, __VA_ARGS__))                       \
  }
