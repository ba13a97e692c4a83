#pragma once

#include <functional>
#include <string>

#include "base/hash.hpp"

namespace retrace {

/// A short text that is costly to work out, from the cache if it is there. A cache that cannot be used is no fault.
std::string remembered(const std::string& key, const std::function<std::string()>& work_out);

/// A file's hash. That of a large file is remembered for as long as the file stays untouched.
std::string content_hash(const fs::path& file, Hasher::Kind kind = Hasher::Kind::sha256);

}  // namespace retrace
