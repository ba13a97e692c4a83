#pragma once

#include <optional>
#include <string>
#include <string_view>

// Case names, logs and shader text are users' text. These functions keep them text wherever a report puts them.

namespace retrace {

/// Valid UTF-8 in which each control character but line feed and tab is spelled out, as in "\x1b".
std::string printable(std::string_view text);

/// The first line, printable, cut to `width` characters.
std::string one_line(std::string_view text, std::size_t width = std::string::npos);

/// For the text and the double-quoted attributes of XML and HTML.
std::string escape_markup(std::string_view text);

/// For one line or table cell of Markdown.
std::string escape_markdown(std::string_view text);

/// A fenced Markdown block that the text cannot close.
std::string markdown_block(std::string_view text);

/// "0.4 s", "12 s", "3 min 05 s" or "2 h 10 min".
std::string duration_text(double seconds);

/// Six decimals, rounded down so that a score under its threshold never reads as meeting it. Empty for nothing.
std::string ssim_text(std::optional<double> ssim);

/// "1 row" or "3 rows".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace retrace
