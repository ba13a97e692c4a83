#include "cache/sizes.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace retrace {

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  double count = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGTPE";
  for (; count >= 1024; count /= 1024) prefixes.remove_prefix(1);
  return fmt::format("{:.1f} {}iB", count, prefixes.front());
}

std::uint64_t size_from_environment(const std::string& variable, std::uint64_t otherwise) {
  const auto value = environment_variable(variable);
  if (!value) return otherwise;
  std::string text = to_lower(trim(*value));
  if (text.ends_with('b')) text.resize(text.size() - (text.ends_with("ib") ? 2 : 1));
  const std::size_t prefix = text.empty() ? std::string::npos : std::string_view("kmgt").find(text.back());
  if (prefix != std::string::npos) text.pop_back();
  const auto count = parse_number(trim(text));
  if (!count || *count < 0) fail("{} is '{}', which is not a size such as 500M or 20G", variable, *value);
  const double bytes = prefix == std::string::npos ? *count : *count * std::pow(1024.0, prefix + 1);
  return static_cast<std::uint64_t>(std::min(bytes, 1e18));
}

std::uint64_t unpack_limit() { return size_from_environment("RETRACE_UNPACK_LIMIT", 64 * kGiB); }

}  // namespace retrace
