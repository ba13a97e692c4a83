#pragma once

#include <string_view>

// The files of web/, built into the program. The texts live as long as it does.

namespace retrace {

/// The base theme and the picture viewer, for any page. The script is a classic one, and defines globals.
std::string_view viewer_style();
std::string_view viewer_script();

/// The report's own page, which comes after those two.
std::string_view report_style();
std::string_view report_script();

}  // namespace retrace
