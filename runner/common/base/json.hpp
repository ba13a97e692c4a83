#pragma once

// Slow to compile: include it from source files only. Headers use base/json_fwd.hpp.
#include <nlohmann/json.hpp>
#include <optional>

#include "base/json_fwd.hpp"
#include "base/text.hpp"

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(retrace::Json& json, const std::optional<T>& value) {
    json = value ? retrace::Json(*value) : retrace::Json();
  }
  static void from_json(const retrace::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
  }
};

/// For the structs that have RETRACE_FIELDS.
template <class T>
requires requires { T::kFieldNames; }
struct nlohmann::adl_serializer<T> {
  static void to_json(retrace::Json& json, const T& value) {
    json = retrace::Json::object();
    for_each_field(value, [&](const std::string& name, const auto& field) { json[name] = field; });
  }
  static void from_json(const retrace::Json& json, T& value) {
    for_each_field(value, [&](const std::string& name, auto& field) {
      if (const auto found = json.find(name); found != json.end()) found->get_to(field);
    });
  }

 private:
  static void for_each_field(auto& value, const auto& visit) {
    const retrace::Strings names = retrace::split(T::kFieldNames, ',');
    auto name = names.begin();
    std::apply([&](auto&... field) { (visit(std::string(retrace::trim(*name++)), field), ...); }, value.fields());
  }
};
