#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace retrace {

using Strings = std::vector<std::string>;

Strings split(std::string_view text, char separator);
std::string join(const Strings& parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& list, std::string_view item);

/// The whole text as a number, or nothing. Leading zeros are decimal.
std::optional<std::int64_t> parse_integer(std::string_view text);
/// Finite numbers only.
std::optional<double> parse_number(std::string_view text);

/// The known word that takes the fewest edits to reach. Empty only if `known` is.
std::string nearest_word(std::string_view word, const Strings& known);

/// Shell patterns: *, ? and [...].
bool matches_glob(const std::string& text, const std::string& pattern);

/// Puts a backslash before each of the `special` characters.
std::string backslashed(std::string_view text, std::string_view special);

/// The words as a line that a user can paste into a shell. For display only: programs start without a shell.
std::string shell_line(const Strings& words);

/// Replaces what is not valid UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view text);

/// An environment variable; an empty one counts as unset.
std::optional<std::string> environment_variable(const std::string& name);

}  // namespace retrace
