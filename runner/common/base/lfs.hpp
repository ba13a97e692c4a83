#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace retrace {

/// The few lines of text that stand for a file in a checkout that was made without Git LFS.
struct LfsPointer {
  std::string sha256;  ///< Of the real file; empty if the pointer lacks it.
};

/// `bytes` is the start of a file.
std::optional<LfsPointer> parse_lfs_pointer(std::string_view bytes);

std::optional<LfsPointer> read_lfs_pointer(const fs::path& file);

[[noreturn]] void fail_on_lfs_pointer(const fs::path& file);

}  // namespace retrace
