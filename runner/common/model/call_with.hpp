#pragma once

#include <type_traits>
#include <utility>

#include "model/function.hpp"

namespace retrace {

template <class T>
T from_slot(Slot slot) {
  if constexpr (std::is_same_v<T, float>) {
    return slot.f32;
  } else if constexpr (std::is_same_v<T, double>) {
    return slot.f64;
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(slot.bits);
  } else {
    return static_cast<T>(slot.bits);
  }
}

/// Function::call for one C signature. All functions of that signature share it.
template <class Result, class... Arguments>
std::uint64_t call_with(void* entry, [[maybe_unused]] const Slot* arguments) {
  return [&]<std::size_t... index>(std::index_sequence<index...>)->std::uint64_t {
    const auto function = reinterpret_cast<Result (*)(Arguments...)>(entry);
    if constexpr (std::is_void_v<Result>) {
      function(from_slot<Arguments>(arguments[index])...);
      return 0;
    } else if constexpr (std::is_pointer_v<Result>) {
      return reinterpret_cast<std::uintptr_t>(function(from_slot<Arguments>(arguments[index])...));
    } else {
      return static_cast<std::uint64_t>(function(from_slot<Arguments>(arguments[index])...));
    }
  }
  (std::index_sequence_for<Arguments...>());
}

}  // namespace retrace
