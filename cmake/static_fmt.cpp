// Debian has no libfmt.a, and fmt's header-only form would slow the build of every file. So this one file has that form
// and is built without inlining, which leaves a copy of each function that libfmt.so would supply.
#include <fmt/format.h>

namespace retrace {

std::string use_what_libfmt_holds(fmt::string_view text, fmt::format_args arguments) {
  fmt::vprint(text, arguments);
  return fmt::vformat(text, arguments);
}

}  // namespace retrace
