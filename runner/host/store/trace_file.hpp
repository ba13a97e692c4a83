#pragma once

#include "store/store.hpp"

namespace retrace {

/// Goes by the name, since a bare trace may be compressed too.
bool is_archive_name(const fs::path& file);

/// Throws an Error for a file that is missing, empty or a Git LFS pointer.
void require_real_file(const fs::path& file);

/// store_named_file() for a file that is no archive. It needs neither libarchive nor libcurl.
StoredTrace bare_trace(const fs::path& file);

}  // namespace retrace
