#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace retrace {

/// Indented lines whose cells stand in columns.
std::string aligned_table(const std::vector<Strings>& lines);

/// Relative to the working folder if the file lies below it.
std::string short_path(const fs::path& file);

}  // namespace retrace
