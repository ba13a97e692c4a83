#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace retrace {

/// Before a library's path, it says that the file is on the remote, even if this machine has one of that path too.
constexpr std::string_view kRemoteMark = "remote:";

inline fs::path without_remote_mark(const fs::path& path) {
  return path.native().starts_with(kRemoteMark) ? fs::path(path.native().substr(kRemoteMark.size())) : path;
}

/// The words of a remote's command, by a shell's rules for quotes, ~ and variables. Throws an Error for anything that
/// would need a shell, such as a pipe.
Strings words_of_remote(const std::string& command);

}  // namespace retrace
