#include "base/error.hpp"

#include <cerrno>
#include <system_error>

namespace retrace {
namespace {

std::string prefix_for(const Place& place) {
  std::string prefix;
  if (!place.file.empty()) {
    prefix = place.line > 0 ? fmt::format("{}:{}: ", place.file, place.line) : fmt::format("{}: ", place.file);
  }
  if (place.call) {
    prefix += place.function.empty() ? fmt::format("call {}: ", *place.call)
                                     : fmt::format("call {} ({}): ", *place.call, place.function);
  }
  return prefix;
}

}  // namespace

Error::Error(Place place, std::string cause)
    : std::runtime_error(prefix_for(place) + cause), place_(std::move(place)), cause_(std::move(cause)) {}

void throw_error(const Place& place, std::string cause) { throw Error(place, std::move(cause)); }

void fail_with_errno(const fs::path& file, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  fail_at({.file = file}, "cannot {}: {}", action, reason);
}

}  // namespace retrace
