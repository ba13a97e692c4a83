#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trace/call.hpp"

namespace retrace {

/// The names that a trace gives to the values of one enumeration or the flags of one bitmask.
struct Symbol {
  std::string_view name;
  std::uint64_t value = 0;
};
using Symbols = std::vector<Symbol>;

/// `tables` is indexed by the `size` of an enumeration or a bitmask.
std::string value_text(const Value& value, const std::vector<Symbols>& tables);

}  // namespace retrace
