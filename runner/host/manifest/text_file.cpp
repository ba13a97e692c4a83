#include "manifest/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace retrace {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  const char* name;
  std::string_view mark;
  std::string_view ascii;  ///< An ASCII letter in it, with "a" for the letter's byte.
};

// UTF-32LE starts as UTF-16LE does, so it comes first.
constexpr std::array kEncodings = {
    Encoding{"UTF-32LE", "\xFF\xFE\0\0"sv, "a\0\0\0"sv}, Encoding{"UTF-32BE", "\0\0\xFE\xFF"sv, "\0\0\0a"sv},
    Encoding{"UTF-16LE", "\xFF\xFE"sv, "a\0"sv},         Encoding{"UTF-16BE", "\xFE\xFF"sv, "\0a"sv},
    Encoding{"UTF-8", "\xEF\xBB\xBF"sv, "a"sv},
};

bool starts_with_ascii(std::string_view bytes, const Encoding& encoding) {
  return std::ranges::equal(bytes.substr(0, encoding.ascii.size()), encoding.ascii,
                            [](char byte, char wanted) { return (byte == 0) == (wanted == 0); });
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
  TextFile file;
  auto found = std::ranges::find_if(kEncodings, [&](const Encoding& one) { return bytes.starts_with(one.mark); });
  if (found != kEncodings.end()) {
    file.byte_order_mark = found->mark;
  } else {
    found = std::ranges::find_if(kEncodings, [&](const Encoding& one) { return starts_with_ascii(bytes, one); });
  }
  if (found != kEncodings.end()) file.encoding = found->name;
  file.text = convert_text(bytes.substr(file.byte_order_mark.size()), file.encoding, "UTF-8", path);
  if (file.text.find('\0') != std::string::npos) fail_at({.file = path}, "is not text: it holds a zero byte");
  return file;
}

std::string TextFile::bytes() const { return byte_order_mark + convert_text(text, "UTF-8", encoding, {}); }

std::string_view TextFile::newline() const {
  const std::size_t first = text.find_first_of("\r\n");
  if (first == std::string::npos || text[first] == '\n') return "\n";
  return text[first + 1] == '\n' ? "\r\n" : "\r";
}

}  // namespace retrace
