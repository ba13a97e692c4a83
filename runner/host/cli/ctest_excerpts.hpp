#pragma once

#include <optional>

#include "suite/run.hpp"

// CTest starts a process for each row. If each read the whole manifest, a run would take quadratic time. So when ctest
// lists the tests, each case gets an excerpt: the manifest with only that case and those that write its goldens.
namespace retrace {

struct NamedRows {
  std::vector<Row> rows;
  Strings parameter_names;
};

/// Returns the address of each row's excerpt, or none if the manifest has changed or `file` cannot be written.
/// `stamp` is the manifest's file_stamp() from before the suite was loaded.
Strings write_excerpts(const fs::path& file, const Suite& suite, const std::string& stamp);

/// Its rows, as the whole manifest gives them. Nothing if the manifest has changed or the excerpt is gone.
std::optional<NamedRows> load_excerpt(const std::string& address, const fs::path& manifest, const LoadOptions& options);

}  // namespace retrace
