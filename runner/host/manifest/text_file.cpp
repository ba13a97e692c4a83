#include "manifest/text_file.hpp"

#include <iconv.h>

#include <cstdint>

namespace retrace {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kByteOrderMark = "\uFEFF";

/// The table of YAML 1.2, section 5.2: a document starts with a byte order mark or with an ASCII character.
const char* declared_encoding(std::string_view bytes) {
  if (bytes.starts_with("\0\0"sv)) return "UTF-32BE";
  if (bytes.substr(0, 4).ends_with("\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0')) return "UTF-16BE";
  return bytes.starts_with("\xFF\xFE") || bytes.substr(0, 2).ends_with('\0') ? "UTF-16LE" : "UTF-8";
}

std::string convert_text(std::string_view bytes, const std::string& from, const std::string& to, const fs::path& path) {
  if (from == to) return std::string(bytes);
  std::string converted(bytes.size() * (to == "UTF-8" ? 2 : 4), '\0');
  iconv_t converter = ::iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail_with_errno(path, "convert from " + from);
  char* input = const_cast<char*>(bytes.data());
  char* output = converted.data();
  std::size_t input_left = bytes.size();
  std::size_t output_left = converted.size();
  ::iconv(converter, &input, &input_left, &output, &output_left);
  ::iconv_close(converter);
  if (input_left > 0) fail_at({.file = path}, "is not valid {} at byte {}", from, bytes.size() - input_left);
  converted.resize(converted.size() - output_left);
  return converted;
}

}  // namespace

TextFile TextFile::decode(std::string_view bytes, const fs::path& path) {
  TextFile file{.encoding = declared_encoding(bytes)};
  file.text = convert_text(bytes, file.encoding, "UTF-8", path);
  file.has_byte_order_mark = file.text.starts_with(kByteOrderMark);
  if (file.has_byte_order_mark) file.text.erase(0, kByteOrderMark.size());
  if (file.text.find('\0') != std::string::npos) fail_at({.file = path}, "is not text: it holds a zero byte");
  return file;
}

std::string TextFile::bytes() const {
  return convert_text(std::string(has_byte_order_mark ? kByteOrderMark : "") + text, "UTF-8", encoding, {});
}

std::string_view TextFile::newline() const {
  const std::size_t first = text.find_first_of("\r\n");
  if (first == std::string::npos || text[first] == '\n') return "\n";
  return text[first + 1] == '\n' ? "\r\n" : "\r";
}

}  // namespace retrace
