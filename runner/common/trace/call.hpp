#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace retrace {

/// An argument or a result. It owns nothing: strings, blobs and items live as long as the Call that holds it.
/// A value that was recorded in two forms, one for people and one for machines, is the machine's.
struct Value {
  enum class Kind : std::uint8_t {
    null,  ///< Also an argument that was never recorded.
    boolean,
    signed_integer,
    unsigned_integer,
    enumeration,
    bitmask,
    pointer,
    real,
    string,  ///< Followed by a zero byte that `size` does not count. Wide strings arrive as UTF-8.
    blob,    ///< Not aligned.
    array,
    structure,
  };

  Kind kind = Kind::null;
  std::uint16_t layout = 0;  ///< The signature of a structure.
  /// Bytes of a string or a blob; items of an array or a structure; the signature of an enumeration or a bitmask.
  std::uint32_t size = 0;
  union {
    std::uint64_t bits = 0;  ///< Of every kind from null to pointer; negative numbers in two's complement.
    double real;
    const char* data;
    const Value* first;
  };

  bool is_null() const { return kind == Kind::null; }
  bool has_bytes() const { return kind == Kind::string || kind == Kind::blob; }
  bool has_items() const { return kind >= Kind::array; }

  /// Numbers convert to each other; anything else gives 0.
  std::int64_t integer() const {
    if (kind < Kind::real) [[likely]]
      return static_cast<std::int64_t>(bits);
    return kind == Kind::real && real > -9e18 && real < 9e18 ? static_cast<std::int64_t>(real) : 0;
  }
  double number() const {
    if (kind == Kind::real) [[likely]]
      return real;
    return kind == Kind::unsigned_integer ? static_cast<double>(bits) : static_cast<double>(integer());
  }
  /// These are empty for other kinds.
  std::string_view bytes() const { return has_bytes() ? std::string_view(data, size) : std::string_view(); }
  std::span<const Value> items() const { return has_items() ? std::span(first, size) : std::span<const Value>(); }
};

inline constexpr Value kNullValue{};

/// A function as the trace names it. It lives as long as its reader.
struct Signature {
  std::uint32_t index = 0;  ///< Dense, in order of first use: consumers keep per-function tables by it.
  std::string name;
  std::vector<std::string> parameters;
};

/// One whole call. Outputs stand in `arguments` as they were when the call returned.
struct Call {
  CallNumber number = 0;
  std::uint32_t thread = 0;
  bool fake = false;        ///< Added by the recorder, not made by the application. Fake calls must run too.
  bool has_result = false;  ///< It tells a result that is null from none.
  bool unfinished = false;  ///< The recording stopped before it returned.
  const Signature* signature = nullptr;
  std::span<const Value> arguments;
  Value result;

  const std::string& name() const { return signature->name; }
  /// Null where there is no such argument.
  const Value& operator[](std::size_t index) const { return index < arguments.size() ? arguments[index] : kNullValue; }
  Place place() const { return {.call = number, .function = name()}; }
};

}  // namespace retrace
