#pragma once

#include <map>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "store/store.hpp"

namespace retrace {

/// Writes one member, which may lie below a top folder, atomically to `destination`, and returns its SHA-256.
/// No name from the archive ever becomes a path.
std::string unpack_member(const fs::path& archive, const std::string& member, const fs::path& destination);

/// Writes the traces of an archive into `folder` in one pass, until they exceed `most_bytes`, and returns them by the
/// names for which unpack_member() would give the same. `member` is one of them, as plain_member_name() spells it.
std::map<std::string, CachedFile> unpack_traces(const fs::path& archive, const std::string& member,
                                                const fs::path& folder, std::uint64_t most_bytes);

/// The name of the archive's one trace. Throws an Error that lists the members if there is none, or more than one.
std::string only_trace_in(const fs::path& archive);

}  // namespace retrace
