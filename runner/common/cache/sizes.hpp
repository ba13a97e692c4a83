#pragma once

#include <cstdint>
#include <string>

namespace retrace {

constexpr std::uint64_t kMiB = std::uint64_t{1} << 20;
constexpr std::uint64_t kGiB = std::uint64_t{1} << 30;

/// "512 bytes" or "1.5 GiB".
std::string size_text(std::uint64_t bytes);

/// Reads a count of bytes such as "500M" or "1.5 GiB" from the environment. Throws an Error for anything else.
std::uint64_t size_from_environment(const std::string& variable, std::uint64_t otherwise);

/// The most that one archive may unpack to, and that one download may bring: RETRACE_UNPACK_LIMIT, or 64 GiB.
std::uint64_t unpack_limit();

}  // namespace retrace
