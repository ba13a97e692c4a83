#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

/// Paths print as they are, without the quotes of operator<<.
template <>
struct fmt::formatter<std::filesystem::path> : fmt::formatter<std::string_view> {
  auto format(const std::filesystem::path& path, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(path.native(), context);
  }
};

namespace retrace {

namespace fs = std::filesystem;

/// apitrace numbers calls from 0 as they are entered. Other formats count frames or events with it.
using CallNumber = std::uint64_t;

/// Where a fault is. Parts that are not known stay empty.
struct Place {
  fs::path file;
  int line = 0;  ///< From 1.
  std::optional<CallNumber> call;
  std::string function;
};

/// The one error that retrace throws. what() reads "file:line: cause" or "file: call 7 (glClear): cause".
class Error : public std::runtime_error {
 public:
  Error(Place place, std::string cause);

  const Place& place() const { return place_; }
  const std::string& cause() const { return cause_; }

 private:
  Place place_;
  std::string cause_;
};

[[noreturn]] void throw_error(const Place& place, std::string cause);

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw_error({}, fmt::format(format, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
[[noreturn]] void fail_at(const Place& place, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw_error(place, fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Throws "file: cannot <action>: <errno's text>".
[[noreturn]] void fail_with_errno(const fs::path& file, std::string_view action);

}  // namespace retrace
