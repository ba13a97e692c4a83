#include "report/log_tail.hpp"

#include <algorithm>
#include <fstream>

#include "report/text.hpp"
#include "suite/result.hpp"

namespace retrace {

std::string log_tail(const fs::path& row_folder, std::size_t limit) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(row_folder / kLogFile, absent);
  if (row_folder.empty() || absent) return "";

  std::string tail(std::min<std::uintmax_t>(size, limit), '\0');
  std::ifstream file(row_folder / kLogFile, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(size - tail.size()));
  if (!file.read(tail.data(), static_cast<std::streamsize>(tail.size())))
    return fmt::format("[cannot read {}]", kLogFile);
  if (tail.size() == size) return printable(tail);

  if (const std::size_t end = tail.find('\n'); end < tail.size() - 1) tail.erase(0, end + 1);
  return fmt::format("[the first {} bytes are only in {}]\n{}", size - tail.size(), kLogFile, printable(tail));
}

}  // namespace retrace
