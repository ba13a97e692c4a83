#pragma once

#include <cstddef>

/// What a trace may hold. Each limit is far above real use; past it the reader refuses the file.
namespace retrace::trace_limits {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

constexpr std::size_t kChunkBytes = 64 * kMebibyte;   ///< apitrace writes Snappy chunks of 1 MiB.
constexpr std::size_t kBlobBytes = 2048 * kMebibyte;  ///< Of one blob.
constexpr std::size_t kStringBytes = 256 * kMebibyte;
constexpr std::size_t kArrayItems = std::size_t{1} << 24;
constexpr std::size_t kNesting = 32;
constexpr std::size_t kArguments = 64;
constexpr std::size_t kSignatureId = std::size_t{1} << 20;
constexpr std::size_t kStructures = 65535;
constexpr std::size_t kSignatureBytes = 64 * kMebibyte;  ///< All names and properties together.
constexpr std::size_t kPendingCalls = 1024;              ///< Entered and not yet left: one for each busy thread.
constexpr std::size_t kPendingBytes = 3072 * kMebibyte;  ///< The values of all those calls together.

}  // namespace retrace::trace_limits
