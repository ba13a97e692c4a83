#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace retrace {

/// A file's text as UTF-8, with what it takes to save it again the way it was.
struct TextFile {
  std::string text;  ///< Without the byte order mark. Line ends are as in the file.
  std::string encoding = "UTF-8";
  bool has_byte_order_mark = false;

  /// Takes UTF-8, UTF-16 and UTF-32, with or without a mark. `path` is for messages.
  static TextFile decode(std::string_view bytes, const fs::path& path);
  /// `text` in the file's own encoding.
  std::string bytes() const;
  /// The line end that the file uses.
  std::string_view newline() const;
};

}  // namespace retrace
