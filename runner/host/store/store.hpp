#pragma once

#include <memory>
#include <string>

#include "cache/cache.hpp"
#include "manifest/row.hpp"

namespace retrace {

/// A trace on disk, with its own extension. The cache keeps it while any copy of this object lives.
struct StoredTrace {
  fs::path path;
  std::string sha256;  ///< Of the trace itself, so the same for an archive and for its unpacked member.
  std::shared_ptr<void> lease;
};

/// Goes by the name, since a bare trace may be compressed too.
bool is_archive_name(const fs::path& file);

/// Downloads and unpacks as needed, once, however many processes ask. Throws an Error that names the file and the
/// cause: it is missing, a Git LFS pointer, damaged, too large, or lacks the member.
StoredTrace store_trace(const TraceSource& source);

/// The same for a caller that needs only the path: a bare trace is not read, and `sha256` may stay empty.
StoredTrace store_trace_unhashed(const TraceSource& source);

/// The source for a file that a user names on the command line: a bare trace, or an archive that holds one trace.
TraceSource source_for_file(const fs::path& file);

/// The trace of such a file, unhashed.
StoredTrace store_named_file(const fs::path& file);

}  // namespace retrace
