#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "manifest/row.hpp"

namespace retrace {

/// Each character outside [A-Za-z0-9._-] becomes "_", as for a piglit path.
std::string portable_name(std::string_view name);

/// One folder's name for each of `names`, which differ. It is spell(name), unless that would leave the output folder,
/// be too long or collide: then it gets a suffix that depends on the name alone. A name that needs no change gets none.
Strings folder_names(const Strings& names, const std::function<std::string(std::string_view)>& spell);

/// The built-in label that `label` holds, or nothing. `ctest -L` takes a regex, so it could not tell them apart.
std::string_view built_in_label_in(std::string_view label);

/// Sets test_name and folder from the row's driver, and puts retrace, the backend and the lane before its labels.
void name_row(Row& row, std::string_view test_case, const std::string& case_folder);

}  // namespace retrace
